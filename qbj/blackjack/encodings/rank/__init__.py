"""The `rank` encoding: its circuit, its readout and its compiler."""
