"""`accord decide`: a question put before an adversarial council."""
