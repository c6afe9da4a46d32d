"""Rule `predictions`: each test window's score beside its place, for some cells of one split."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd

from fewsplice.dna import decode
from fewsplice.files import atomic_path, read_json
from fewsplice.launch import CELL_NAMES
from fewsplice.protocol.splits import load_split
from fewsplice.report.formats import as_text


def main(
    predictions: Path, *, cells: list[Path], splits: Path, windows: Path, labels: Path, places: Path
) -> None:
    place_of, label_of = np.load(places), np.load(labels)
    frames = []
    for record in map(read_json, cells):
        # A cell that was skipped or that failed has no scores, and gets no rows.
        scores = record.get("scores", [])
        rows = load_split(splits, record["fold"]).test[: len(scores)]
        frame = pd.DataFrame({n: [record[n]] * len(rows) for n in CELL_NAMES if n in record})
        for field in ("contig", "position", "strand"):
            frame[field] = place_of[field][rows] if len(place_of) else ""
        frame["label"], frame["score"] = label_of[rows], scores
        if not len(place_of):  # a file of labelled windows gives no places
            frame["window"] = list(map(decode, np.load(windows, mmap_mode="r")[rows]))
        frames.append(frame)
    table = pd.concat(frames)
    names = table.columns.intersection([*CELL_NAMES, "contig"])
    table[names] = table[names].apply(as_text)
    text = table.to_csv(sep="\t", index=False)
    with atomic_path(predictions) as temporary:
        temporary.write_bytes(gzip.compress(text.encode(), compresslevel=6, mtime=0))
