"""True heading from the polarized sky."""
