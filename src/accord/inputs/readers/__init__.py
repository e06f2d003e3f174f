"""One reader for each kind of context file. Each yields the passages that it read, and a reason for each gap."""
