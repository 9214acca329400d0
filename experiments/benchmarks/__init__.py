"""Speed beside other implementations, as ratios measured in one run."""
