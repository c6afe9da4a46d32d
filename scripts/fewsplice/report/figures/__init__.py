"""The report's figures, drawn from cell records."""
