"""Descriptions of processors: couplers, calibrations, noise and the engine."""
