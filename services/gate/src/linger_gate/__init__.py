"""The gate: knows who is who, and holds every caller to its limits."""
