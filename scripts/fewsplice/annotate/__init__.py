"""Train on a genome's known genes, score the whole assembly, and measure the result."""
