"""The `paper` encoding: its circuit, its readout and its compiler."""
