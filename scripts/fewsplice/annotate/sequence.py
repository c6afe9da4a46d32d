"""Score one sequence that is held in memory."""

import numpy as np
import pandas as pd

from fewsplice.annotate.candidates import pieces_of, score_piece
from fewsplice.annotate.model import SpliceModel
from fewsplice.dna import SITE_KINDS, UNKNOWN
from fewsplice.errors import InputError
from fewsplice.genome.blocks import PADDING, Block
from fewsplice.genome.fasta import encode_dna

# The model weighs a site by the exons and introns around it, and needs this much to see them.
FLANK = 2000


def score_sequence(
    model: SpliceModel, sequence: str, *, whole_contig: bool = False
) -> pd.DataFrame:
    """A row for each candidate: its 0-based `start`, `strand`, `kind` and `probability`.

    The first and last FLANK bases lack the context for a fair score, so their probabilities are
    NaN. Pass `whole_contig` if there is no more to give; every site then gets `scan`'s score.
    """
    codes = np.frombuffer(encode_dna("".join(str(sequence).split()), "the sequence"), np.uint8)
    known = np.flatnonzero(codes != UNKNOWN)  # a run of N is no flank
    if not whole_contig and len(known) < 2 * FLANK + 2:
        raise InputError(
            f"the sequence has {len(known):,} known bases, and a site needs {FLANK:,} each side; "
            "add its genomic flanks, or pass whole_contig=True if it has none"
        )
    padded = np.pad(codes, PADDING, constant_values=UNKNOWN)
    block = Block(["sequence"], np.array([PADDING]), np.array([len(codes)]), padded)
    tables = []
    for piece in pieces_of(block):
        found = score_piece(model, piece)
        columns = {
            "start": found.positions - PADDING,
            "strand": np.where(found.on_minus, "-", "+"),
            "kind": np.array(SITE_KINDS)[found.kinds],
            "probability": found.probabilities,
        }
        tables.append(pd.DataFrame(columns))
    table = pd.concat(tables, ignore_index=True)
    if not whole_contig:
        flanked = table["start"].between(known[FLANK], known[-FLANK - 2])
        table["probability"] = table["probability"].where(flanked)
    return table
