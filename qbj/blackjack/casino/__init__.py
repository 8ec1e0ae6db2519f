"""Shoes, seats, counts, bets and statistics. No Cirq."""
