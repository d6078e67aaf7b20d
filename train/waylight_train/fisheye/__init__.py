"""Fisheye photos through a turning polarizer, read as any rig would see that sky."""
