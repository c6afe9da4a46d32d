"""The cells of Table 5.4."""
