"""Snapshots, private copies, diffs, and applying a patch."""
