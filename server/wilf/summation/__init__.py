"""Symbolic summation: pure algebra on python-flint, with no Lean and no I/O.

`rational` is the field of rational functions, `normal_form` and `linear` are the two halves of
Gosper's algorithm, and `telescope` joins them. Only `symbolic`, the public face, needs SymPy.
"""
