"""Running the user's check, its environment, and per-test results."""
