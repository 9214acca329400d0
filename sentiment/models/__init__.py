"""Whole models, from text to answers: how each is trained, predicts and is saved."""
