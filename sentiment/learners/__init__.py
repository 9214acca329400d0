"""Learning algorithms on arrays. Each is `init` and `step` over explicit state."""
