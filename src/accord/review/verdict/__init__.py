"""Pure functions from the reviewers' replies to findings and an exit."""
