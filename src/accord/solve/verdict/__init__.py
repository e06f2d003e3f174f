"""Pure functions from a patch and the runs of its check to a verdict."""
