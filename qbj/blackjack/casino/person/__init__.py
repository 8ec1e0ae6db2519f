"""A person at the casino's table: the questions put to him, their values, and his session."""
