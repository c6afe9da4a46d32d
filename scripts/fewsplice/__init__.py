"""Splice-site prediction from few labels."""

__version__ = "0.1.0"
