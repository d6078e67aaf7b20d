"""The bearing to a goal from one camera."""
