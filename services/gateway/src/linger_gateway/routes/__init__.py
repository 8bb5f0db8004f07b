"""The typed routes, one module per resource."""
