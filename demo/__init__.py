"""`make demo`: Linger at work, in real processes."""
