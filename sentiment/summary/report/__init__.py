"""A summary as files: spreadsheets, and one page."""
