"""The public verbs that belong to no one protocol."""
