"""Circuits that measure, reset and decide as they go: their noise, and their results."""
