"""The shipped configs. Each `get_config` returns a locked ConfigDict of `sentiment.settings`."""
