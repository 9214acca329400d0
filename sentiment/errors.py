"""The error that the project raises for a mistake its user can mend."""


class SentimentError(ValueError):
    """Bad input or settings. The message names the cause and the cure."""
