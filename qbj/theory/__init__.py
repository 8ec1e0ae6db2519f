"""Mathematics that several games share: moves, the EWL protocol and equilibria."""
