"""Recorded data sets, with their true graphs."""
