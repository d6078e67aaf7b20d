"""What runs on the vehicle: the two estimators, the filter, logs and autopilot links."""
