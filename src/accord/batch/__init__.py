"""Many runs as one job, under one cap."""
