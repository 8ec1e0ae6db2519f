"""Circuits as files for any machine, and its counts back as records."""
