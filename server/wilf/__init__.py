"""Wilf: a sidecar for Lean 4 that proves or refutes what is left as `sorry`."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

__version__ = "0.2.0"

# Public function -> its module. They load on first use, so that `wilf --help` starts at once.
_FUNCTIONS = {
    "prove": "wilf.prove.api",
    "audit": "wilf.audit.api",
    "gosper": "wilf.summation.symbolic",
    "zeilberger": "wilf.summation.symbolic",
}


class _CallablePackage(ModuleType):
    """`wilf.prove` and `wilf.audit` each name both a package and its main function."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name = self.__name__.removeprefix("wilf.")
        return getattr(import_module(_FUNCTIONS[name]), name)(*args, **kwargs)


class _Root(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _FUNCTIONS:
            raise AttributeError(f"module 'wilf' has no attribute {name!r}")
        module = import_module(_FUNCTIONS[name])
        return vars(self).get(name) or getattr(module, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _FUNCTIONS and isinstance(value, ModuleType):
            value.__class__ = _CallablePackage
        super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Root
