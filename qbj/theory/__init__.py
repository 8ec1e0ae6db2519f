"""The EWL algebra, best moves, equilibria and unit-vector programmes. No Cirq."""
