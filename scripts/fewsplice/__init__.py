"""Splice-site prediction from few labels."""

__version__ = "0.2.0"
