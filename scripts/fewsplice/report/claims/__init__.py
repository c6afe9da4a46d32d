"""The papers' claims, stated as comparisons between cells, and how each is judged."""
