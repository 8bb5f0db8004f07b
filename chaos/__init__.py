"""`make chaos`: real processes under faults, and a check of every guarantee afterwards."""
