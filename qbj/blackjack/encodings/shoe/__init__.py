"""The `shoe` encoding: every card of a real game comes from a register of its own."""
