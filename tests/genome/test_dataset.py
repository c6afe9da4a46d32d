import json
import logging
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewsplice.dna import WIDTH, decode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.genome import blocks
from fewsplice.genome.dataset import dataset_from_genome, select_windows
from fewsplice.genome.fasta import read_contigs
from fewsplice.genome.tabular import integers, join_rows, words
from fewsplice.steps import encode, simulate


def simulated(folder, name="a", seed=0, genes=12, divergence=0.3):
    paths = folder / f"{name}.fa", folder / f"{name}.gff3"
    simulate.main(*paths, name=name, seed=seed, genes=genes, divergence=divergence)
    return paths


def mirrored(genome, annotation):
    """Both files for the reverse complement, with the contigs in reverse order."""
    contigs = dict(read_contigs(genome))
    rows = [line.split("\t") for line in annotation.read_text().splitlines() if line[0] != "#"]
    for row in rows:
        row[3:5] = (str(len(contigs[row[0]]) + 1 - int(value)) for value in (row[4], row[3]))
        row[6] = "+" if row[6] == "-" else "-"
    paths = genome.with_name("mirror.fa"), genome.with_name("mirror.gff3")
    records = (f">{name}\n{decode(reverse_complement(contigs[name]))}\n" for name in contigs)
    paths[0].write_text("".join(reversed(list(records))))
    paths[1].write_text("".join("\t".join(row) + "\n" for row in rows))
    return paths


@pytest.mark.parametrize("site", ["acceptor", "donor"])
@pytest.mark.parametrize("seed", range(4))
def test_the_reverse_complemented_genome_gives_the_same_set(tmp_path, monkeypatch, site, seed):
    files = simulated(tmp_path, seed=seed)
    forward = dataset_from_genome(*files, site=site, imbalance=30)
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", 1)
    backward = dataset_from_genome(*mirrored(*files), site=site, imbalance=30)
    np.testing.assert_array_equal(forward.windows, backward.windows)
    assert forward.counts == backward.counts


@pytest.mark.parametrize(("site", "column"), [("acceptor", 60), ("donor", 80)])
def test_each_window_is_found_at_its_place(tmp_path, monkeypatch, site, column):
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", 1)
    genome, annotation = simulated(tmp_path, genes=40)
    dataset = dataset_from_genome(genome, [annotation], site=site, imbalance=3, instances=200)
    contigs = dict(read_contigs(genome))
    assert set(dataset.places["strand"]) == {"+", "-"} and len(set(dataset.places["contig"])) > 1
    for window, (contig, position, strand) in zip(dataset.windows, dataset.places, strict=True):
        codes = contigs[contig]
        if strand == "-":
            codes, position = reverse_complement(codes), len(codes) - 2 - position
        np.testing.assert_array_equal(codes[position - column :][:WIDTH], window)


def test_smaller_sets_are_prefixes_and_the_seed_changes_them(tmp_path):
    files = simulated(tmp_path)
    small, large, other = (
        dataset_from_genome(*files, imbalance=9, instances=instances, seed=seed).windows
        for instances, seed in [(100, 0), (300, 0), (100, 1)]
    )
    np.testing.assert_array_equal(small, np.vstack([large[:10], large[30:120]]))
    assert not np.array_equal(small, other)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), batches=st.integers(1, 40), asked=st.integers(1, 30))
def test_streaming_keeps_distinct_windows_with_one_label(seed, batches, asked):
    rng = np.random.default_rng(seed)
    windows = rng.integers(4, size=(600, WIDTH), dtype=np.uint8)[rng.integers(600, size=500)]
    true = rng.random(500) < 0.1
    sites, decoys = ({row.tobytes() for row in windows[mask]} for mask in (true, ~true))

    def select(parts):
        columns = (np.array_split(each, parts) for each in (windows, true, np.arange(500)))
        stream = zip(*columns, strict=True)
        dataset, rows = select_windows(stream, "test", int(true.sum()), 0, 3, asked * 4)
        np.testing.assert_array_equal(windows[rows], dataset.windows)
        return dataset

    dataset = select(batches)
    size = min(asked, len(sites - decoys), len(decoys - sites) // 3)
    rows = [row.tobytes() for row in dataset.windows]
    assert dataset.labels.tolist() == [1] * size + [0] * 3 * size
    assert len(set(rows)) == len(rows)
    assert set(rows[:size]) <= sites - decoys
    assert set(rows[size:]) <= decoys - sites
    assert dataset.counts["windows_with_both_labels_dropped"] == len(sites & decoys)
    np.testing.assert_array_equal(dataset.windows, select(1).windows)


def run_encode(folder, **changes):
    names = ("windows.npy", "labels.npy", "places.npy", "summary.json")
    outputs = [folder / "out" / name for name in names]
    genome, annotation = simulated(folder)
    options = {"name": "a", "site": "acceptor", "seed": 0, "imbalance": 20, "instances": 21_000}
    options |= {"genome": [genome], "annotation": [annotation], "labelled": []}
    encode.main(*outputs, **options | changes, sources=None, simulated=True)
    return np.load(outputs[0]), np.load(outputs[1]), json.loads(outputs[3].read_text())


def test_encode_stores_the_set_and_reports_that_it_is_small(tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        windows, labels, summary = run_encode(tmp_path)
    assert (windows.dtype, labels.dtype) == (np.uint8, np.int8)
    assert windows.shape == (21 * summary["true_sites"], WIDTH)
    assert summary["true_sites"] == labels.sum() < summary["asked_true_sites"] == 1000
    assert summary["base_frequencies"]["decoys"][60:62] == [[1, 0, 0, 0], [0, 0, 1, 0]]
    assert "smaller than asked" in caplog.text


def test_encode_refuses_and_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="9999 dec"):
        run_encode(tmp_path, imbalance=9999)
    assert not (tmp_path / "out").exists()


def test_simulation_is_seeded_and_has_enough_decoys(tmp_path):
    first = [path.read_text() for path in simulated(tmp_path, genes=40)]
    assert [path.read_text() for path in simulated(tmp_path, genes=40)] == first
    assert simulated(tmp_path, name="b", genes=40)[0].read_text() != first[0]
    assert all("simulated" in text for text in first)
    assert "\t+\t" in first[1] and "\t-\t" in first[1]
    counts = dataset_from_genome(tmp_path / "a.fa", tmp_path / "a.gff3").counts
    assert counts["gt_ag_introns"] == counts["introns"] == counts["true_sites"]
    assert counts["decoys"] >= 30 * counts["true_sites"]
    assert counts["contigs"] > 1


def test_simulated_genes_translate(tmp_path, gffread):
    genome, annotation = simulated(tmp_path)
    text = subprocess.check_output([gffread, "-g", genome, "-y", "-", annotation], text=True)
    proteins = ["".join(record.split()[1:]) for record in text.split(">")[1:]]
    assert len(proteins) == 12
    assert all(protein[0] == "M" and protein.isalpha() for protein in proteins)


@given(st.lists(st.integers(0, 2**40), min_size=1))
@settings(max_examples=50, deadline=None, derandomize=True)
def test_rows_are_formatted_as_python_would(numbers):
    values = np.array(numbers)
    text = join_rows(words(["é", "odd"], values % 2), integers(values)).decode()
    assert text == "".join(f"{['é', 'odd'][number % 2]}\t{number}\n" for number in numbers)
