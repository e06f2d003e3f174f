"""Reading text, tables and documents."""
