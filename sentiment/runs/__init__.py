"""Runs: training into a work directory, resuming, evaluating and loading."""
