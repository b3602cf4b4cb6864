"""Whether a statement says the same as a reference. The policy itself is in `Wilf.Audit`."""
