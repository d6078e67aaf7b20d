"""Calibration, networks and training."""
