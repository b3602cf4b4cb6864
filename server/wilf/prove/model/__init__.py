"""The model proposer: direct proofs with correction, then sketches whose holes recurse.

`tree` is the state of a search, `checking` is its Lean side, `search` asks the models, and
`drawing` shows the state to the user.
"""
