"""The `waylight` command line."""
