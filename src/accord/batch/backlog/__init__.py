"""`solve` for each row of a table, from one snapshot."""
