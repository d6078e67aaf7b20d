"""Simulated skies, sensors, landscapes and flights."""
