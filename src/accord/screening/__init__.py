"""Finding and masking what must not be sent or stored."""
