"""format1/ holds what fewsplice 0.1.0 made of a simulated genome: a model, and its scores."""

import gzip
from pathlib import Path

from fewsplice.annotate import candidates
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.scan import scan
from fewsplice.annotate.summary import summary

FOLDER = Path(__file__).parent / "format1"


def test_a_format_1_model_gives_the_same_bytes_and_again_once_saved_anew(tmp_path, monkeypatch):
    expected = gzip.decompress((FOLDER / "sites.bed.gz").read_bytes())
    SpliceModel.load(FOLDER / "model").save(tmp_path / "model")
    for path, piece_length in ((FOLDER / "model", 1 << 20), (tmp_path / "model", 7001)):
        monkeypatch.setattr(candidates, "PIECE_LENGTH", piece_length)
        scan(SpliceModel.load(path), FOLDER / "genome.fa.gz", tmp_path / "bed", threshold=0.001)
        assert (tmp_path / "bed").read_bytes() == expected


def test_a_format_1_model_still_says_what_it_found():
    assert "auPRC within held-out transcripts" in "".join(
        summary(SpliceModel.load(FOLDER / "model"))
    )
