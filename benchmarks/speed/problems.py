"""What each feature is timed on. `#` stands for a number, so that no answer can be reused."""

from dataclasses import dataclass, field

NUMBERS = (2, 3, 4, 5)
LONG_FILE = 2000


def filler(lines: int) -> str:
    theorem = (
        "theorem above{0} (a b : Nat) (h : a + {0} < b) :\n    b > a + {0} := by\n  exact h\n\n"
    )
    return "".join(theorem.format(number) for number in range(lines // 4 - 3))


@dataclass(frozen=True)
class Problem:
    text: str
    """A statement after its name, or a sum."""
    lines: int = 0
    reference: str = ""
    """For the audit: what the statement is compared with."""
    header: str = "import Wilf\nopen Wilf\n\n"

    @property
    def above(self) -> str:
        return self.header + filler(self.lines)

    def instance(self, number: int) -> str:
        return self.text.replace("#", str(number))

    def theorem(self, number: int, proof: str = "sorry") -> str:
        return f"theorem t{number} {self.instance(number)} := by\n  {proof}\n\n"

    def original(self, number: int) -> str:
        return f"theorem r{number} {self.reference.replace('#', str(number))} := sorry\n\n"


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str
    interfaces: str
    small: Problem
    large: Problem
    expected: str = "proved"
    variables: dict[str, str] = field(default_factory=dict)


def large(text: str, reference: str = "", header: str = Problem.header) -> Problem:
    return Problem(text, LONG_FILE, reference, header)


EVERY = "editor tactic CLI API"
MATHLIB = "import Mathlib\nimport Wilf\nopen Finset Nat\n\n"
WITNESS = "exact ⟨37, rfl⟩"
SQUARE = ": ∃ x : Nat, x * x + # = 1369 + #"

FEATURES = [
    Feature(
        "Prove by tactics",
        "tactics",
        EVERY,
        Problem("(a b : Nat) (h : a < b) : a < b + #"),
        large(
            "(a b c : Int) : (a + # * b + c) ^ 2 - (a - c) ^ 2 = (# * b + 2 * c) * (2 * a + # * b)"
        ),
    ),
    Feature(
        "Prove an identity",
        "identity",
        EVERY,
        Problem("(n : Nat) : sum (fun k => # * choose n k) (n + 1) = # * 2 ^ n"),
        large(
            "(n : Nat) : sum (fun k => # * (-1 : Rat) ^ k * choose (2 * n) k ^ 3) (2 * n + 1)"
            " = # * (-1 : Rat) ^ n * factorial (3 * n) / factorial n ^ 3"
        ),
    ),
    Feature(
        "The same, with Mathlib",
        "mathlib",
        EVERY,
        Problem("(n : ℕ) : ∑ k ∈ range (n + 1), # * n.choose k = # * 2 ^ n", header=MATHLIB),
        large(
            "(n : ℕ) : ∑ k ∈ range (2 * n + 1), # * (-1 : ℝ) ^ k * (2 * n).choose k ^ 3"
            " = # * (-1 : ℝ) ^ n * (3 * n)! / n ! ^ 3",
            header=MATHLIB,
        ),
    ),
    Feature(
        "Refute",
        "identity",
        EVERY,
        Problem("(n : Nat) : sum (fun k => # * choose n k) (n + 1) = # * (n + 1)"),
        large(
            "(a b n : Nat) : sum (fun k => # * choose a k * choose b (n - k)) (n + 1)"
            " = # * choose (a + b) n + choose a 3 * choose b 2 * choose n 4"
        ),
        "refuted",
    ),
    Feature(
        "Mend",
        "mend",
        "editor CLI API",
        Problem("(n : Nat) : sum (fun k => # * (-1 : Int) ^ k * choose n k) (n + 1) = 0"),
        large("(n : Nat) : sum (fun k => # * (-1 : Int) ^ k * k ^ 2 * choose n k) (n + 1) = 0"),
        "mended",
    ),
    Feature(
        "Closed form",
        "closed_form",
        "editor tactic",
        Problem("sum (fun k => # * k ^ 2) n"),
        large("sum (fun k => # * choose n k ^ 3) (n + 1)"),
    ),
    Feature(
        "Audit",
        "audit",
        EVERY,
        Problem(
            "(m : Nat) : m > # → (m + 1) * m % 2 = 0",
            reference="(n : Nat) (h : # < n) : 2 ∣ n * (n + 1)",
        ),
        large(
            "(g : Int → Int) (z y x : Int) : (∀ v u, g (u + v) = g v + g u) → z ≥ y → y > x →"
            " ¬ (x + y + z) % # ≠ 0 → ¬ ∀ w, g w ≠ z * (y * x) ∨ ¬ w > x",
            "(a b c : Int) (f : Int → Int) (h₁ : a < b) (h₂ : b ≤ c) (h₃ : # ∣ a + b + c)"
            " (h₄ : ∀ s t, f (s + t) = f s + f t) : ∃ d, a < d ∧ f d = a * b * c",
        ),
        "equivalent",
    ),
    Feature("Formalize", "formalize", "editor CLI", Problem(SQUARE), large(SQUARE), "proposed"),
    # A model is asked last, so these runs keep the search before it short.
    Feature(
        "Prove with a model",
        "model",
        EVERY,
        Problem(SQUARE),
        large(SQUARE),
        variables={"WILF_TIMEOUT": "0.1"},
    ),
    Feature(
        "Gosper",
        "gosper",
        "API",
        Problem("(k + #) * factorial(k + #)"),
        Problem("(k + #) ** 40 * 2 ** k"),
        "found",
    ),
    Feature(
        "Zeilberger",
        "zeilberger",
        "API",
        Problem("binomial(n, k) ** 2 * # ** k"),
        Problem("binomial(n, k) ** 6 * # ** k"),
        "found",
    ),
]
