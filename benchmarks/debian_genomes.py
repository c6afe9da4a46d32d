"""Write two fungal genomes and some human sequence, taken from two Debian packages, into --data."""

import argparse
import shutil
from pathlib import Path

import numpy as np
from Bio import SeqIO
from xopen import xopen

from benchmarks.cells import genome_files
from benchmarks.genome_data import write_fasta, write_gff
from fewsplice.dna import UNKNOWN, Codes, encode
from fewsplice.genome.fasta import read_contigs

MAFFILTER = "usr/share/doc/maffilter/examples"
LEAST_HUMAN_ENTRY = 30_000


def u_maydis(root: Path, genome: Path, annotation: Path) -> None:
    contigs = read_contigs(root / MAFFILTER / "Umaydis/Umaydis.fasta.gz")
    write_fasta(genome, ((name.split(":")[1], codes) for name, codes in contigs))
    shutil.copy(root / MAFFILTER / "Umaydis/Umaydis.gff3.gz", annotation)


def z_tritici(root: Path, genome: Path, annotation: Path) -> None:
    """The sequence is the reference's rows in a whole-genome alignment, all on the plus strand."""
    contigs: dict[str, Codes] = {}
    with xopen(root / MAFFILTER / "Ztritici/tba_refIPO323.maf.gz") as alignment:
        for line in alignment:
            if line.startswith("s Ztritici_IPO323."):
                _, row_name, start, size, _, length, letters = line.split()
                name = row_name.partition(".")[2]
                if name not in contigs:
                    contigs[name] = np.full(int(length), UNKNOWN, np.uint8)
                contigs[name][int(start) :][: int(size)] = encode(letters.replace("-", "").encode())
    write_fasta(genome, contigs.items())
    genes = root / MAFFILTER / "Ztritici/Mgraminicolav2.FrozenGeneCatalog20080910.gff.gz"
    shutil.copy(genes, annotation)


def human(root: Path, genome: Path, annotation: Path) -> None:
    """The long EMBL entries of EMBOSS's tests, with their spliced CDS and mRNA features."""
    entries = SeqIO.parse(root / "usr/share/EMBOSS/test/embl/hum1.dat", "embl")
    entries = [entry for entry in entries if len(entry) >= LEAST_HUMAN_ENTRY]
    write_fasta(genome, ((entry.name, encode(bytes(entry.seq))) for entry in entries))
    spliced = (
        (entry.name, parts[0].strand, np.array(sorted((part.start, part.end) for part in parts)))
        for entry in entries
        for feature in entry.features
        if feature.type in ("CDS", "mRNA")
        and len(parts := feature.location.parts) > 1
        and not any(part.ref for part in parts)
    )
    write_gff(annotation, spliced)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="gets a folder for each organism")
    parser.add_argument(
        "--root",
        type=Path,
        default=Path("/"),
        help="where maffilter-examples and emboss-test are installed or unpacked (default: /)",
    )
    args = parser.parse_args()
    for write in (u_maydis, z_tritici, human):
        (args.data / write.__name__).mkdir(parents=True, exist_ok=True)
        write(args.root, *genome_files(args.data, write.__name__))


if __name__ == "__main__":
    main()
