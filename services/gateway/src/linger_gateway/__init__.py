"""The gateway: long-poll HTTP in front of the services. It has no database and no rules."""
