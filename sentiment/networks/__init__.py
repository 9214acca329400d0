"""Flax modules, from token ids to logits. They know nothing of text or files."""
