"""`accord plan`: six isolated planners and a judge."""
