"""The commands. Each parses its flags and makes one call into `sentiment`."""
