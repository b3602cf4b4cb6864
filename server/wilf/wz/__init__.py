"""The identity engine: from a reified goal to a counterexample, or to the script of a WZ proof.

`statement` reads the goal, `counterexample` evaluates it, and `planner` removes its sums.
"""

from wilf.wz.answers import answers
from wilf.wz.counterexample import refute
from wilf.wz.planner import plans
from wilf.wz.size import has_huge_factorial

__all__ = ["answers", "has_huge_factorial", "plans", "refute"]
