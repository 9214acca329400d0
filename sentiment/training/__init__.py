"""Batch iterators, losses and training loops, each with explicit state."""
