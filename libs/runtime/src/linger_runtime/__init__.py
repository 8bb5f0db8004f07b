"""What every Linger service needs. Import from the modules: some pull in a database driver."""
