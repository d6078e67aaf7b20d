"""Landscapes to fly over, and what a camera sees of them."""
