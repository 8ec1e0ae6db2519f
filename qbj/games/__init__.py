"""What each game gives the pipeline: weighted circuits, their parameters and readouts."""
