"""Text made inert for each format, and files that appear whole or not at all."""
