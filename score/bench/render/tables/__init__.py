"""What each table holds."""
