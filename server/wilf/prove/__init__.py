"""The pipeline: anything may propose, only the gate accepts."""
