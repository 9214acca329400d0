"""The kernel models: a review's score is a weighted sum of its likeness to training reviews."""
