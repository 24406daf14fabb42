"""Find, load and call plug-ins, and what wrappers of other packages share."""
