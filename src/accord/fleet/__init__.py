"""A batch of tasks on many machines, through a Temporal server. It needs the `fleet` extra."""
