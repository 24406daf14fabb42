"""Refine a graph by Gaussian-process evidence: one node's (evidence), then all (search)."""
