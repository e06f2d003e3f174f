"""`accord review`: a code change put before three review seats."""
