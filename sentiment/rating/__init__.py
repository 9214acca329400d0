"""Models that give a whole review one score: its stars, a two-class label, or helpfulness."""
