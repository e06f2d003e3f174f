"""The kind of run in which a live eval stores one worker's answers."""
