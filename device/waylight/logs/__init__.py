"""Sensor CSVs, frame folders, recordings and replay's results."""
