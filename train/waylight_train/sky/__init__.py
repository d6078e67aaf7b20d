"""Training the sky network."""
