import numpy as np
import pytest
from scipy.io import savemat

from fewsplice.dna import decode
from fewsplice.errors import InputError
from fewsplice.genome.dataset import dataset_from_windows
from fewsplice.genome.windows import read_windows

LONG = np.random.default_rng(0).integers(4, size=(12, 200), dtype=np.uint8)
LONG[:, 90:92] = [0, 2]
WINDOWS = LONG[:, 30:171]
SEQUENCES = [decode(window) for window in WINDOWS]
TRUE = np.arange(12) % 4 == 0


def table(row, labels=("0", "1"), sequences=SEQUENCES):
    return "".join(
        row.format(sequence=sequence, label=labels[int(true)], number=number) + "\n"
        for number, (sequence, true) in enumerate(zip(sequences, TRUE, strict=True))
    )


TSV = table("{sequence}\t{label}")
FORMS = {
    "fasta": table("> chr_num=1, strand=+, label={label}\n{sequence}", ("-1", "1")),
    "longer fasta": table(">w label={label}\n{sequence}", sequences=map(decode, LONG)),
    "tsv": TSV,
    "signed csv": table("{label},{sequence}", ("-1", "+1")),
    "spaces": table("  {label}  {sequence}", ("-1.0", "1.0")),
    "lower case": TSV.lower(),
    "numbered rows": table("{number},{sequence},{label}"),
    "named column": "fold,seq,Label\n" + table("1,{sequence},{label}"),
    "r row names": '"seq" "label"\n' + table('"{number}" "{sequence}" {label}'),
    "unnamed last column": "id,seq,label\n" + table("w,{sequence},{label},1"),
    "strand as a number": "seq,strand,is_site\n" + table("{sequence},-1,{label}"),
    "two sequences": "control,sequence,label\n" + table(SEQUENCES[0] + ",{sequence},{label}"),
    "error cell in another column": table("#N/A,{sequence},{label}"),
    "spreadsheet": "\ufeffMy sites;;\r\n;;\r\nnote;sequence;label\r\n"
    + table('"a, b; c";"{sequence}";{label}\r\n;;', ("0,0", "1,0")),
}
REFUSED = {
    "three labels": (TSV + f"{SEQUENCES[0]}\t-1\n", "0 and -1"),
    "odd label": (TSV + f"{SEQUENCES[0]}\t2\n", "line 13: the label '2'"),
    "bad first row": ("n/a\t1\n" + TSV, "first labelled row has 'n/a'"),
    "no label": (TSV + f"{SEQUENCES[0]}\n", "line 13: lacks"),
    "two label columns": (table("1,{sequence},{label}"), "2 columns hold labels"),
    "classes in words": (table("{sequence},1,{label}", ("no", "yes")), "holds 'yes' and 'no'"),
    "error cell as label": (table("{label},{sequence}") + f"#REF!,{SEQUENCES[0]}\n", "line 13"),
    "two unnamed sequences": (table("{sequence},{sequence},{label}"), "2 columns hold sequences"),
    "unlabelled fasta": (table(">w{number}\n{sequence}"), "record 1.*label=1"),
    "short": (table("{sequence:.100},{label}"), "line 1: has 100 bases"),
    "ragged": (TSV + f"{SEQUENCES[0]}A\t1\n", "line 13: has 142 bases"),
    "no site": (TSV + f"{'C' * 141}\t1\n", "1 of 13 lack it.*window 13"),
    "several sites": (f"{'AG' * 100}\t1\n", "at 30 columns"),
    "page": ("<html></html>", "HTML"),
    "empty": ("", "no labelled windows"),
    "damaged matlab": ("MATLAB 5.0 MAT-file", "damaged"),
}


def assert_reads(path):
    windows, true = read_windows(path)
    np.testing.assert_array_equal(windows, WINDOWS)
    np.testing.assert_array_equal(true, TRUE)


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(tmp_path, form):
    (tmp_path / "windows").write_bytes(FORMS[form].encode())
    assert_reads(tmp_path / "windows")


@pytest.mark.parametrize(
    "sequences",
    [
        np.array(SEQUENCES),
        np.array(["".join(column) for column in zip(*SEQUENCES, strict=True)]),
        np.array(SEQUENCES, dtype=object),
        np.array([list(sequence.encode()) for sequence in SEQUENCES], dtype=np.uint8).T,
    ],
    ids=["rows", "columns", "cells", "character codes"],
)
def test_matlab_layouts(tmp_path, sequences):
    savemat(tmp_path / "set.mat", {"XT": sequences, "LT": np.where(TRUE, 1.0, -1.0)})
    assert_reads(tmp_path / "set.mat")


def test_matlab_needs_both_variables(tmp_path):
    savemat(tmp_path / "set.mat", {"X": np.array(SEQUENCES)})
    with pytest.raises(InputError, match=r"XT.*LT"):
        read_windows(tmp_path / "set.mat")


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(tmp_path, case):
    text, message = REFUSED[case]
    (tmp_path / "windows").write_text(text)
    with pytest.raises(InputError, match=message):
        read_windows(tmp_path / "windows")


def test_a_data_set_skips_and_counts_unknown_letters(tmp_path):
    (tmp_path / "windows").write_text(TSV + f"N{SEQUENCES[0][1:]}\t1\n")
    dataset = dataset_from_windows(tmp_path / "windows", imbalance=3)
    assert sorted(map(decode, dataset.windows)) == sorted(SEQUENCES)
    assert dataset.counts["true_sites_with_incomplete_windows_skipped"] == 1
