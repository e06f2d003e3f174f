"""PDF, cited by page. `reader` starts a process that runs `pages`, which uses the other modules."""
