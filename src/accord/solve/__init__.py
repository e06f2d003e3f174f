"""`accord solve`: a patch that Accord saw pass, with more seats only after failure."""
