"""CPU time of `wilf.zeilberger` beside Maxima's `Zeilberger`, in one run.

    python benchmarks/maxima.py [NAME...]

Needs `maxima` with its share packages. Start-up and loading are left out on both sides. Each figure
is the mean of as many runs as fill half a second. Wilf's includes the conversion from and to SymPy,
with SymPy's cache emptied before each run.
"""

import re
import statistics
import subprocess
import sys
import time

from sympy import Expr, binomial, factorial, symbols
from sympy.core.cache import clear_cache

from wilf import zeilberger

n, k, a, b, c = symbols("n k a b c")
SECONDS = 0.5
WARM_UP = binomial(n, k) * 2**k
TERMS: dict[str, Expr] = {
    **{f"binomial^{p}": binomial(n, k) ** p for p in range(1, 9)},
    "Vandermonde": binomial(a, k) * binomial(b, n - k),
    "Dixon-1": (-1) ** k * binomial(2 * n, k) ** 3,
    "Dixon-3": (-1) ** k * binomial(n + b, n + k) * binomial(n + c, c + k) * binomial(b + c, b + k),
    "Saalschütz": (-1) ** k
    * binomial(n, k)
    * factorial(a + k - 1)
    * factorial(b + k - 1)
    / (factorial(c + k - 1) * factorial(a + b - c - n + k)),
    "Apéry-ζ(2)": binomial(n, k) ** 2 * binomial(n + k, k),
    "Apéry-ζ(3)": binomial(n, k) ** 2 * binomial(n + k, k) ** 2,
    "Strehl": binomial(n, k) ** 2 * binomial(2 * k, n),
}


def run_wilf(term: Expr) -> tuple[float, int]:
    runs, seconds = 0, 0.0
    while seconds < SECONDS:
        clear_cache()
        start = time.process_time()
        order = zeilberger(term, k, n).order
        runs, seconds = runs + 1, seconds + time.process_time() - start
    return seconds / runs, order


def run_maxima(term: Expr) -> tuple[float, int]:
    script = f"""load(zeilberger)$ Zeilberger({WARM_UP}, k, n)$
        runs: 0$ start: elapsed_run_time()$
        while elapsed_run_time() - start < {SECONDS} do
            (found: Zeilberger({term}, k, n), runs: runs + 1)$
        print("result", (elapsed_run_time() - start) / runs, length(found[1][2]) - 1)$"""
    output = subprocess.run(
        ["maxima", "--very-quiet"], input=script, capture_output=True, text=True, check=True
    ).stdout
    result = re.search(r"result (\S+) (\d+)", output)
    if result is None:
        sys.exit(f"Maxima failed on {term}:\n{output}")
    return float(result[1]), int(result[2])


def main() -> None:
    zeilberger(WARM_UP, k, n)
    ratios = []
    print("| Sum | Order | Wilf, ms | Maxima, ms | Ratio |\n|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or TERMS:
        ours, order = run_wilf(TERMS[name])
        theirs, their_order = run_maxima(TERMS[name])
        if order != their_order:
            sys.exit(f"{name}: Wilf found order {order}, Maxima {their_order}")
        ratios.append(theirs / ours)
        print(f"| {name} | {order} | {ours * 1e3:.1f} | {theirs * 1e3:.1f} | {ratios[-1]:.1f} |")
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main()
