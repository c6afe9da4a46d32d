"""The gene pass: every way to chain likely exons into genes, on both strands at once."""
