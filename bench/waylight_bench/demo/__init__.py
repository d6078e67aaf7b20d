"""A simulated flight through the whole product."""
