"""Lean itself: projects and toolchains, warm workers, holes and the gate."""
