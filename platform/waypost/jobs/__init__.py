"""Background work and the model versions that it produces."""
