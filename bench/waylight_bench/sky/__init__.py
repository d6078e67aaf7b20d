"""Studies, baselines and scores of the sky compass."""
