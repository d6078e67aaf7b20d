"""Measuring a sky sensor from slow turns outdoors, with no reference heading."""
