import base64
import os
import re
import shutil
from dataclasses import replace
from html import unescape
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from fewsplice.annotate.description import describe
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.summary import summary
from fewsplice.cli import main
from fewsplice.genemodel.portrait import Motif, base_frequencies, motifs
from fewsplice.genemodel.smoothing import conditional
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.simulation import make_species

FORMAT_1 = Path(__file__).parent / "format1/model"


def page_of(model, path, **origin):
    replace(model, origin=model.origin | origin).save(path)
    assert main(["inspect", str(path), "-o", str(path.with_name("page.html"))]) == 0
    return path.with_name("page.html").read_text()


def figures(page):
    return re.findall('<img alt="(.*?)"', page)


def with_findings(model, **findings):
    return {name: found | findings for name, found in model.origin["sites"].items()}


def test_base_frequencies_equal_a_sum_over_every_sequence():
    tables = conditional(np.random.default_rng(0).random((4, 64)) ** 3)
    expected = np.zeros((4, 4))
    for bases in product(range(4), repeat=6):
        words = [16 * bases[at] + 4 * bases[at + 1] + bases[at + 2] for at in range(4)]
        expected[range(4), bases[2:]] += tables[range(4), words].prod() / 16
    np.testing.assert_allclose(base_frequencies(tables), expected)


def test_a_consensus_names_one_base_or_two_and_drops_its_blank_ends():
    blank, purine, t = [0.4, 0.2, 0.2, 0.2], [0.55, 0, 0.35, 0.1], [0.2, 0.1, 0.1, 0.6]
    assert Motif(np.array([blank, purine, blank, t, blank]), 3).consensus == "RN|T"
    assert Motif(np.array([t, *[blank] * 3, t, t, *[blank] * 3, t]), 5).consensus == "T|T"


@pytest.mark.parametrize("has_gene_pass", [True, False])
def test_the_motifs_are_those_that_made_the_genome(organism, has_gene_pass):
    model = organism.model.gene_model
    found = motifs(model if has_gene_pass else replace(model, genes=None))
    species = make_species(0, "a", 0.3)
    donor, before = found["donor"]
    np.testing.assert_allclose(donor[before : before + 7], species.donor, atol=0.15)
    acceptor, before = found["acceptor"]
    np.testing.assert_allclose(acceptor[before - 10 : before], species.acceptor[-10:], atol=0.15)
    assert "|GC" in found["GC donor"].consensus and "|A" in found["branch point"].consensus
    assert "|ATG" in found["start codon"].consensus if has_gene_pass else "start codon" not in found


def test_the_text_gives_the_origin_the_summary_and_the_true_median_intron(organism, capsys):
    assert main(["inspect", str(organism.model_file)]) == 0
    text = capsys.readouterr().out
    assert "genome: genome.fa (" in text and "annotation: few.gff3 (" in text
    assert all(line in text for line in summary(organism.model))
    introns = read_annotation(organism.annotation).files[0].introns
    median = int(re.search(r"introns in the CDS: median (\d+)", text)[1])
    assert median == pytest.approx(np.median(introns["end"] - introns["start"]), rel=0.15)


def test_every_source_is_shown_with_whatever_its_origin_holds(organism):
    oldest = {"genome": [{"name": "x.fa"}, {"name": "y.fa"}], "network": {"layers": 4}}
    source = {"genome": {"name": "old.fa", "bytes": 9}, "source_model": oldest}
    model = replace(organism.model, origin=organism.model.origin | {"source_model": source})
    _, first, second = "\n".join(describe(model)).split("Its source model\n")
    assert first == "  genome: old.fa (9 bytes)\n"
    assert second.startswith("  genome: x.fa; y.fa\n  network: layers 4\n")


def test_the_page_stands_alone_and_names_stay_text(organism, tmp_path):
    name = "<script>a&b$x$\x1b[2J\n" + os.fsdecode(b"\xff.fa")
    page = page_of(organism.model, tmp_path / name, genome={"name": name}, warnings=["<b>odd"])
    assert "<script" not in page and "<b>" not in page and "<b>odd" in unescape(page)
    assert unescape(page).count(repr(name)) == 3  # the title, the heading and the genome
    assert all(line.isprintable() for line in describe(SpliceModel.load(tmp_path / name)))

    links = re.findall(r'(?:src|href)="(.*?)"', page)
    assert all(link.startswith(("data:", "#")) for link in links) and "figures/" not in page
    assert len(figures(page)) == 3 and "measured on held-out genes" in figures(page)[-1]
    logos = base64.b64decode(re.search('base64,(.*?)"', page)[1]).decode()
    for title in ("Donor", "GC donor", "Acceptor", "Branch point", "Start codon"):
        assert f"<!-- {title} -->" in logos


def test_with_no_labels_the_page_says_that_nothing_was_measured(organism, tmp_path):
    sites = with_findings(organism.model, held_out_sites=0, auprc=None)
    tenths = [[890, 10, 0], *[[0, 0, 0]] * 3, [100, 45, 0], *[[0, 0, 0]] * 3, [10, 8, 0], [0, 0, 0]]
    sites["acceptor"] |= {"reliability": tenths, "candidates": 10_000}
    page = page_of(organism.model, tmp_path / "model", annotation=[], sites=sites)
    assert "only what the model expects" in page and "held-out" not in page
    cells = re.findall(r"<td.*?>\s*(.*?)\s*</td>", page.split("Choosing a threshold")[1], re.S)
    assert cells[4:12] == ["0.3", "1,100", "48%", "84%", "0.5", "100", "80%", "13%"]
    assert cells[16:20] == ["0.9", "0", "–", "0%"]


def test_a_failed_fit_shows_its_warning_and_no_expectations(organism, tmp_path, capsys):
    sites = with_findings(organism.model, held_out_sites=0, auprc=None, trust=None)
    page = page_of(organism.model, tmp_path / "model", sites=sites, warnings=["it has failed"])
    assert "it has failed" in page and "expect" not in page
    main(["inspect", str(tmp_path / "model")])
    assert capsys.readouterr().out.endswith("warning: it has failed\n")


def test_a_format_1_model_shows_what_it_has(tmp_path, capsys):
    assert main(["inspect", str(FORMAT_1)]) == 0
    text = capsys.readouterr().out
    assert "|GT" in text and "AG|" in text and "GC donor" not in text and "no lengths" in text
    assert main(["inspect", str(FORMAT_1), "-o", str(tmp_path / "page.html")]) == 0
    assert figures((tmp_path / "page.html").read_text()) == ["The signals"]


def test_the_page_never_replaces_the_model_and_other_files_are_refused(tmp_path, capsys):
    model = Path(shutil.copy(FORMAT_1, tmp_path))
    (tmp_path / "link.html").symlink_to(model)
    for output in (model, tmp_path / "link.html"):
        assert main(["inspect", str(model), "-o", str(output)]) == 1
        assert "is also an input" in capsys.readouterr().err
    assert model.read_bytes() == FORMAT_1.read_bytes()
    assert main(["inspect", __file__]) == 1
    assert "is not a whole model" in capsys.readouterr().err


def test_mammal_is_the_shipped_model_unless_a_file_has_that_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["inspect", "mammal"]) == 0
    assert "Genome Reference Consortium" in capsys.readouterr().out
    shutil.copy(FORMAT_1, "mammal")
    assert main(["inspect", "mammal"]) == 0
    assert "no lengths" in capsys.readouterr().out
