"""Fits and scores the model that `summarize` ships with."""
