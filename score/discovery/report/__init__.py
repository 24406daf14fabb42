"""A discovery's picture, page and folder."""
