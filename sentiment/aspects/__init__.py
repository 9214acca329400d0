"""Models that give a text a sentiment for each aspect."""
