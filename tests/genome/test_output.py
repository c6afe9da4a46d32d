"""An output appears whole, in the format that its name promises, and harms no other file."""

import gzip
import os
import shutil
import subprocess
import sys

import pysam
import pytest

from fewsplice.cli import main
from fewsplice.errors import InputError
from fewsplice.files import write_text
from fewsplice.genome.bed import write_sites
from fewsplice.genome.writing import check_output, open_output


@pytest.mark.parametrize("suffix", [".gz", ".bgz"])
def test_compressed_output_can_be_indexed(base, suffix):
    expected = ["\t".join(row) for row in base.sites()]
    output = base.folder / f"out.bed{suffix}"
    write_sites(*base.files(), output)
    assert gzip.decompress(output.read_bytes()).decode().splitlines() == expected
    tabix = shutil.which("tabix") or pytest.skip("needs tabix")
    subprocess.run([tabix, "-p", "bed", output], check=True)
    with pysam.TabixFile(str(output)) as indexed:
        assert list(indexed.fetch("c1", 398, 400)) == ["c1\t398\t400\tacceptor\t1\t+"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("x.bw", "does not write bigWig.*bedGraphToBigWig"),
        ("x.bigBed", "does not write bigBed"),
        ("x.zip", "does not write an archive"),
        ("new/", "is a folder"),
        (".", "is a folder"),
        ("genome.fa/x.bed", "genome.fa is not a writable folder"),
        ("genome.fa", "also an input"),
        ("x" * 300, "cannot be written.*too long"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(base, name, message):
    inputs = base.files()
    path = f"{base.folder}/{name}"
    with pytest.raises(InputError, match=message):
        check_output(path, inputs)
    with pytest.raises(InputError, match=message), open_output(path, inputs):
        pytest.fail("the work began")
    assert sorted(base.folder.iterdir()) == sorted(inputs)


def test_checking_a_good_path_writes_nothing(tmp_path):
    check_output(tmp_path / "new" / "x.bed")
    check_output("/dev/null")
    assert not list(tmp_path.iterdir())


def test_the_command_line_keeps_a_trailing_slash(base, capsys):
    genome, annotation = map(str, base.files())
    with pytest.raises(SystemExit):
        main(["sites", "--genome", genome, "--annotation", annotation, "-o", f"{base.folder}/new/"])
    assert "is a folder" in capsys.readouterr().err
    assert not (base.folder / "new").exists()


@pytest.mark.parametrize("name", ["x.bed", "x.bed.gz"])
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_even_while_it_is_written(tmp_path, name, mode):
    path = tmp_path / name
    write_text(path, "old")
    path.chmod(mode)
    with open_output(path) as file:
        file.writelines([b"new"])
        assert [each.stat().st_mode & 0o777 for each in tmp_path.iterdir()] == [mode, mode]
    assert path.stat().st_mode & 0o777 == mode
    assert path.read_bytes() != b"old"


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["x.bed", "x.bed.gz"])
def test_a_full_disk_is_an_error(tmp_path, name):
    (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(InputError, match="cannot be written"), open_output(tmp_path / name) as file:
        file.write(b"row\n")


def test_text_files_are_read_and_written_without_pysam(base):
    script = (
        "import sys; from fewsplice.cli import main; "
        "main(sys.argv[1:]); print('pysam' in sys.modules)"
    )
    _, annotation = base.files()
    arguments = ["sites", "--genome", "-", "--annotation", annotation, "-o", "-"]
    piped = gzip.compress(base.fasta.encode())
    output = subprocess.check_output([sys.executable, "-c", script, *arguments], input=piped)
    assert output.decode().splitlines() == ["\t".join(row) for row in base.sites()] + ["False"]
