"""The one way from any game to its figures: plan, collect, analyse."""
