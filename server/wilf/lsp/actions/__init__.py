"""The code actions. Each module has `ACTIONS`, a list of `wilf.lsp.job.Action`."""

from importlib import import_module

from wilf.lsp.job import Action

# In the order of the menu.
MODULES = [
    "prove",
    "mend",
    "closed_form",
    "formalize",
    "audit",
    "session",
]


def load_actions() -> dict[str, Action]:
    modules = (import_module(f"{__name__}.{name}") for name in MODULES)
    return {action.name: action for module in modules for action in module.ACTIONS}
