"""Models as functions of arrays. They know nothing of text or files."""
