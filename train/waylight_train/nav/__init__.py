"""Training the navigation network."""
