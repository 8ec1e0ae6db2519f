"""The EWL protocol and the best moves in it. No Cirq."""
