"""What every layer shares: errors, angles, files, seeds and progress. No Cirq."""
