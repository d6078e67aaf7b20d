"""Headings out to an autopilot."""
