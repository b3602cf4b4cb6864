"""Ordinary tactics, tried on the saved state. One that the file lacks fails in the parser."""

from collections.abc import AsyncIterator

from wilf.lean.goal import Goal
from wilf.prove.outcome import Outcome
from wilf.prove.search import Search

# These take milliseconds either way, and their proofs need no import, so they go before all else.
AT_ONCE = ("assumption", "omega")
_RING = "ring1"  # as `ring`, but quicker to give up

CLOSERS = (
    "rfl",
    "decide",
    "simp",
    "ring",
    "norm_num",
    "linarith",
    "positivity",
    "simp_all",
    "grind",
    "field_simp\nring",
    "field_simp",
    "nlinarith",
    "aesop",
)

# For sums outside the WZ method, such as those in any ring or with `2 ^ k + 1` in a denominator.
_LAST_TERM = (
    "induction {0} with\n| zero => norm_num\n| succ {0} ih =>\n  rw [Finset.sum_range_succ]\n  {1}"
)
_AFTER_LAST_TERM = (
    "grind",
    "rw [ih]\n  field_simp\n  ring",
    "rw [ih]\n  push_cast\n  field_simp\n  ring",
)

_SECONDS_AT_ONCE = 0.5


async def propose_at_once(goal: Goal, search: Search) -> Outcome | None:
    for tactic in AT_ONCE:
        if outcome := await _try(goal, search, tactic, _SECONDS_AT_ONCE):
            return outcome
    return None


async def propose_ring(goal: Goal, search: Search) -> Outcome | None:
    return await _try(goal, search, _RING, _SECONDS_AT_ONCE)


async def propose(goal: Goal, search: Search) -> Outcome:
    conditional = None
    async for script in _candidates(goal, search):
        if search.remaining() <= 0:
            break
        search.report("tactics", " ".join(script.split()))
        if outcome := await _try(goal, search, script, search.settings.tactic_timeout):
            if outcome.status == "proved":
                return outcome
            conditional = conditional or outcome
    ran_out = f" within {search.settings.timeout:g} s" if search.remaining() <= 0 else ""
    reason = search.notes.get("refused", f"No tactic closed the goal{ran_out}.")
    return conditional or Outcome("open", reason=reason)


async def _candidates(goal: Goal, search: Search) -> AsyncIterator[str]:
    for tactic in (*search.notes.get("unfinished", ()), *CLOSERS):
        yield tactic
    names = ", ".join(await goal.definitions())
    unfold = f" [{names}]" if names else ""
    if names:
        yield f"simp{unfold}"
        yield f"grind{unfold}"
    for variable in (await goal.induction_variables())[:3]:
        for closer in _AFTER_LAST_TERM:
            yield _LAST_TERM.format(variable, closer)
        for closer in (f"simp_all{unfold}", f"grind{unfold}", f"simp_all{unfold} <;> grind"):
            yield f"induction {variable} <;> {closer}"
    if search.remaining() > 0:
        search.report("tactics", "exact?")
        # A little is kept back to try what it finds.
        if found := await goal.search_library(search.remaining() * 0.9):
            yield found


async def _try(goal: Goal, search: Search, script: str, seconds: float) -> Outcome | None:
    if (seconds := min(seconds, search.remaining())) <= 0:
        return None
    verdict = await goal.attempt(script, seconds, quiet=True)
    if not verdict.proved:
        if script in (*AT_ONCE, _RING) and any(p.kind == "timeout" for p in verdict.problems):
            search.notes["unfinished"] = (*search.notes.get("unfinished", ()), script)
        return None
    script = "ring" if script == _RING else script
    first = script.removeprefix("expose_names").split()[0]
    outcome = await search.settle(goal, script, "exact?" if first == "exact" else first)
    if outcome.closed:
        return outcome
    search.notes.setdefault(
        "refused", f"`{first}` closes the goal, but not in the file: {outcome.reason}"
    )
    return None
