"""Experiments of many runs: the two papers again, and a model beside its baseline."""
