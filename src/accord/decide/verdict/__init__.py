"""Pure functions from a council's replies to its verdict."""
