"""From distributions of bit strings to expectations."""
