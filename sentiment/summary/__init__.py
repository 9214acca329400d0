"""From unlabelled reviews to a table of what customers like and dislike."""
