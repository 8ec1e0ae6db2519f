"""The pipeline: tasks, workers, stores, and the figures that come from them."""
