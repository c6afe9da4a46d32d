"""What every text format is read into: exons, CDS pieces and junctions, 0-based."""

EXON, CDS, UTR, INTRON, TRANSCRIPT = range(5)
STRAND_OF_SIGN = {"+": 1, "-": -1}

# The names that tie a row to its transcript, each empty if the row has none: the main one; a
# second, which tells transcripts apart where the first does not; and the gene's.
Label = tuple[str, str, str]
NO_LABEL: Label = ("", "", "")

# contig, strand (+1, -1, or 0 if not known), label, part (EXON and so on), 0-based start, end,
# line number, and a checksum of an ID that may be shared by the rows of one product (else 0)
Feature = tuple[str, int, Label, int, int, int, int, int]
