"""scikit-learn style classes over the mathematics, one a file."""
