"""The witness: notices when an agent or a job that promised to come back does not."""
