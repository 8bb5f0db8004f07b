"""One function per command. Each takes the state folder and the parsed arguments."""
