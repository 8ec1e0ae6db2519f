"""The paper's open questions: a dealer who moves, decoherence, and sharing one bit."""
