"""The sky sensors that Waylight knows by name."""
