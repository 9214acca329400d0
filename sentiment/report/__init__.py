"""Pages, tables and figures for people to read."""
