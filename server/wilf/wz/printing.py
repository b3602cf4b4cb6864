"""Terms as text. What a certificate can hold comes out in the syntax of the replay tactics."""

from wilf.wz import expression as x
from wilf.wz.expression import Expr

_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
_RELATIONS = {"eq": "=", "le": "≤", "lt": "<", "and": "∧", "or": "∨", "iff": "↔"}


def show(e: Expr) -> str:
    return _show(e)[0]


def _within(e: Expr, level: int) -> str:
    text, own = _show(e)
    return text if own >= level else f"({text})"


def _negative(e: Expr) -> bool:
    return _negative(e.args[0]) if e.op in ("mul", "div") else e.value < 0


def _show(e: Expr) -> tuple[str, int]:
    match e.op, e.args:
        case "num", _:
            return str(e.value), _ATOM if e.value >= 0 else _SIGN
        case "var" | "unknown" | "app", ():
            return e.name, _ATOM
        case "add", (first, *rest):
            signed = (
                f" - {_within(x.neg(t), _PRODUCT)}" if _negative(t) else f" + {show(t)}"
                for t in rest
            )
            return show(first) + "".join(signed), _SUM
        case "mul", (first, *rest):
            text = " * ".join(_within(factor, _POWER) for factor in rest)
            joint = "-" if first == x.num(-1) else f"{_within(first, _PRODUCT)} * "
            return joint + text, _PRODUCT
        case "div" | "quot", (top, bottom):
            return f"{_within(top, _PRODUCT)} / {_within(bottom, _POWER)}", _PRODUCT
        case "mod", (top, bottom):
            return f"{_within(top, _PRODUCT)} % {_within(bottom, _POWER)}", _PRODUCT
        case "pow", (base, exponent):
            return f"{_within(base, _ATOM)} ^ {_within(exponent, _ATOM)}", _POWER
        case "factorial", (arg,):
            # `n!` would be one name.
            return (f"{arg.name} !" if arg.op == "var" else f"({show(arg)})!"), _ATOM
        case "max", (difference, x.ZERO):
            return _show(difference)
        case "not", (Expr("eq", (left, right)),):
            return f"{show(left)} ≠ {show(right)}", _SUM
        case op, (left, right) if op in _RELATIONS:
            return f"{show(left)} {_RELATIONS[op]} {show(right)}", _SUM
        case "sum", (start, stop, body):
            return f"∑ {show(start)} ≤ {e.name} < {show(stop)}, {show(body)}", _SUM
    return f"{e.name or e.op}({', '.join(map(show, e.args))})", _ATOM
