"""Processors, and the compiler that fits a round to them."""
