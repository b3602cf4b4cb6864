"""The identity engine as two proposers: a counterexample, or a WZ plan."""

import asyncio
import concurrent.futures
import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from wilf import wz
from wilf.errors import WilfError
from wilf.lean.goal import Goal
from wilf.lean.worker import LeanCrashed
from wilf.prove.budget import Budget
from wilf.prove.outcome import Outcome
from wilf.prove.search import Search
from wilf.wz.results import OutOfReach, Oversized

T = TypeVar("T")

# Of the time left, so that the tactics still get their turn.
_REFUTE_SHARE = 0.3
_PLAN_SHARE = 0.7
# For the tactics, on a goal with a huge constant: they close it at once, or try to compute it.
_OVERSIZED_SECONDS = 1


async def check_size(goal: Goal, search: Search) -> None:
    if any(map(wz.has_huge_factorial, await _reified(goal, search))):
        raise WilfError("The goal is too large: it has a factorial that Lean cannot compute.")


async def refute(goal: Goal, search: Search) -> Outcome | None:
    search.report("refute", "Looking for a counterexample")
    budget = Budget(search.remaining() * _REFUTE_SHARE)
    for state, reified in enumerate(await _reified(goal, search)):
        try:
            found = await compute(partial(wz.refute, reified, budget.deadline), budget)
        except OutOfReach:
            continue
        if found is None:
            continue
        search.report("refute", "Checking the counterexample")
        with search.budget.paused():
            # A guess without exact values is part of the search, and gets only a search's time.
            seconds = search.settings.check_timeout if found.lhs else search.remaining() / 2
            verdict = await goal.refute(found.script, seconds, state=state, library=True)
        if verdict.proved and not verdict.depends_on:
            return Outcome(
                "refuted",
                "refute",
                checked_by=("lean",),
                script=found.script,
                library=True,
                counterexample=found,
            )
        # A guess that rests on no exact values says nothing to the user.
        if found.lhs is not None:
            values = ", ".join(f"{name} = {value}" for name, value in found.values.items())
            reason = f"It seems false{values and ' at ' + values}, but Lean did not confirm that."
            return Outcome("open", reason=reason, problems=verdict.problems)
    return None


async def propose(goal: Goal, search: Search) -> Outcome | None:
    search.report("wz", "Looking for a recurrence")
    states = await _reified(goal, search)
    if len(states) != 1:
        return None
    budget = Budget(search.remaining() * _PLAN_SHARE)
    checking = Budget(search.settings.check_timeout)
    best = None
    try:
        plans = await compute(partial(wz.plans, states[0], budget.deadline), budget)
        while checking.remaining() and (plan := await compute(lambda: next(plans, None), budget)):
            search.report("wz", "Checking the proof")
            outcome = await search.settle(goal, plan.script, "wz", True, ("tactics",))
            outcome = replace(outcome, explanation=plan.explanation)
            if outcome.closed:
                return outcome
            if outcome.status == "partial" and len(plan.script.splitlines()) == 2:
                # All that checked is `wz_setup`, which drops the hypotheses that it cannot use.
                outcome = Outcome("open", reason="the two sides are not equal as terms")
            if outcome.status == "open":
                cause = (outcome.reason or "").partition("\n")[0].rstrip(".")
                outcome = replace(outcome, reason=f"Lean did not accept the WZ proof: {cause}.")
            if best is None or (best.status == "open" and outcome.status == "partial"):
                best = outcome
    except OutOfReach as limit:
        if isinstance(limit, Oversized) and search.remaining() > _OVERSIZED_SECONDS:
            search.budget = Budget(_OVERSIZED_SECONDS)
            search.notes["refused"] = f"No tactic closed it within {_OVERSIZED_SECONDS} s."
        return best or Outcome("open", reason=f"{str(limit).rstrip('.')}.")
    return best


async def _reified(goal: Goal, search: Search) -> list[Any]:
    if "reified" not in search.notes:
        try:
            search.notes["reified"] = await goal.reify()
        except LeanCrashed:
            raise
        except WilfError:  # such as a goal too deep to read; the tactics may still close it
            search.notes["reified"] = []
    return list(search.notes["reified"])


async def compute(work: Callable[[], T], budget: Budget) -> T:
    """Runs the engine off the event loop. The engine watches the deadline itself; the thread is a
    daemon so that one long step of it never holds up an answer or an exit."""
    future: concurrent.futures.Future[T] = concurrent.futures.Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(future), budget.remaining() + 0.2)
    except TimeoutError:
        raise OutOfReach("The search for a recurrence ran out of time") from None
    except OutOfReach:
        raise
    except Exception as error:
        logging.getLogger(__name__).debug("The identity engine failed", exc_info=True)
        raise OutOfReach(f"Internal error in the identity engine: {error!r}") from error
