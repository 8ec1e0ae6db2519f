"""What a circuit's bits are worth."""
