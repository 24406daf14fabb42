"""What every layer shares: errors, contracts, graphs, checks and the machine's resources."""
