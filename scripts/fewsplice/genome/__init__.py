"""From genomes, annotations and labelled windows to splice sites."""
