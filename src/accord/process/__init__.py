"""Child processes and their scratch folders."""
