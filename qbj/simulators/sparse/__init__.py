"""A simulator for wide circuits whose states have few terms."""
