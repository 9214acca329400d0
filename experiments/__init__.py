"""The commands, which each parse their flags and make one call. Subfolders hold our studies."""
