"""From logical circuits to a processor's native gates."""
