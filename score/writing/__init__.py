"""Escaping for each output format, and atomic writing of files."""
