"""Training examples from the engine's own proofs.

`sums` draws a sum, `identities` states and proves its value, `obligations` cuts the proof into its
cases, `meaning` tells which identities are known already, and `build` writes the `examples`.
"""
