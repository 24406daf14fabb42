"""The stored results of a study. docs/results.md describes the format."""
