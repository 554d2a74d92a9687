"""What each host needs in its files."""
