"""From users' files to reviews, and from reviews to token ids. Nothing here imports JAX."""
