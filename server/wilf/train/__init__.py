"""Trains a prover on a corpus. `stages` is the loop and `judge` the reward; only `learner` needs
the `train` extra."""
