"""What holds for any game's circuits: their measurements and their symbols."""
