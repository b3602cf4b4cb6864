"""Finding the answer: the code action on a selected sum, and `#closed_form`."""

import textwrap

import pytest

WEIGHTED = "Wilf.sum (fun k => Wilf.choose n k * x ^ k) (n + 1)"
SQUARES = "Wilf.sum (fun k => k ^ 2) n"
CUBES = "Wilf.sum (fun k => Wilf.choose n k ^ 3) (n + 1)"
TITLE = "find the closed form"


async def test_a_selected_sum_gets_a_theorem_with_its_own_variables(editor, fresh_lean):
    below = f"/-- Mine. -/\r\ndef mine (b : Bool) (x : Rat) (n : Nat) :=\r\n  (b, {WEIGHTED})\r\n"
    file = editor.open(f"import Wilf\r\n\r\n{below}")
    assert TITLE not in " ".join(await file.titles(WEIGHTED))
    editor.overtake = lambda: file.type("/-- Mine", "-- 𝓝\r\n")
    await file.act(TITLE, at=WEIGHTED, selected=WEIGHTED)
    assert "theorem sum_closed_form (x : Rat) (n : Nat) :" in file.text, editor.messages
    assert file.text.endswith(below)
    assert file.text.count("\r") == file.text.count("\n")
    assert await fresh_lean(file.text) == ""


async def test_a_sum_in_a_comment_with_no_closed_form_gets_its_recurrence(editor, fresh_lean):
    file = editor.open(f"import Wilf\n-- What is {CUBES}?\n")
    await file.act(TITLE, at=CUBES, selected=CUBES)
    assert "theorem sum_recurrence (n : Nat) :" in file.text, editor.messages
    assert await fresh_lean(file.text) == ""


@pytest.mark.parametrize(
    ("selected", "message"),
    [
        ("Wilf.sum (fun", "cannot read the selection"),
        ("Wilf.sum (fun k => f k) n", "No closed form"),
    ],
)
async def test_what_has_no_answer_changes_nothing(editor, selected, message):
    text = "import Wilf\ndef mine (f : Nat → Nat) (n : Nat) := Wilf.sum (fun k => f k) n\n"
    file = editor.open(text)
    await file.act(TITLE, at=selected, selected=selected)
    assert file.text == text
    assert message in editor.messages[-1]


async def test_the_command_offers_theorems_that_compile(wilf_on_path, fresh_lean):
    commands = [SQUARES, f"(x : Rat) (n : Nat) : {WEIGHTED}", CUBES]
    text = "import Wilf\n" + "".join(f"#closed_form {command}\n" for command in commands)
    output = await fresh_lean(text, **wilf_on_path)
    offers = [part.partition("\nThe ") for part in output.split("[apply]")[1:]]
    assert [title.partition(",")[0] for _, _, title in offers] == [
        "closed form",
        "closed form",
        "recurrence",
    ], output
    theorems = (
        f"namespace N{n}\n{textwrap.dedent(theorem)}\nend N{n}\n"
        for n, (theorem, _, _) in enumerate(offers)
    )
    assert await fresh_lean("import Wilf\n" + "".join(theorems), PATH="") == ""


async def test_an_inverse_factorial_that_may_vanish_is_not_truncated(wilf_on_path, fresh_lean):
    commands = [
        "sum (fun k => (2 * k - m + 2 : Int) * (k + 1) * (-1) ^ k * choose k m) (n + 1)",
        "sum (fun k => k * choose (2 * n) k * choose k n) (2 * n + 1)",
    ]
    text = "import Wilf\nopen Wilf\n" + "".join(
        f"#closed_form (m n : Nat) : {command}\n" for command in commands
    )
    output = await fresh_lean(text, **wilf_on_path)
    assert output.count("The closed form") == len(commands), output
