"""Compiles one Hit of the paper."""
