"""Kernels between texts given as token ids."""
