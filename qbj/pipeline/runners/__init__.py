"""What runs tasks: a noise model on some workers, a sampler, or Google's engine."""
