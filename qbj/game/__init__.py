"""Rules, cards, deals and exact payoffs. No Cirq."""
