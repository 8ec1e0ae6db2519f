"""Strategy charts: the best one, its reader and its writer. No Cirq."""
