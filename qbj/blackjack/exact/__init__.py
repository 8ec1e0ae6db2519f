"""Rules, cards, deals and the exact solver. No Cirq."""
