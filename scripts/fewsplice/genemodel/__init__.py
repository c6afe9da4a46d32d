"""The gene-structure model behind `motif_em`."""
