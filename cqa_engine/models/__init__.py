"""Training, saving and applying models."""
