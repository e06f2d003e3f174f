"""--cross-check: whether two solutions that were made apart behave alike."""
