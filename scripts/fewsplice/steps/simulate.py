"""Rule `simulate`: a small seeded genome as FASTA, and its genes as GFF3."""

from collections.abc import Iterator
from pathlib import Path

from fewsplice.dna import decode
from fewsplice.errors import InputError
from fewsplice.genome.simulation import Gene, make_species, simulate_contigs
from fewsplice.genome.writing import open_output
from fewsplice.seeding import rng_for

_LINE_WIDTH = 80


def main(
    genome: Path, annotation: Path, *, name: str, seed: int, genes: int, divergence: float
) -> None:
    if genes < 1 or not 0 <= divergence <= 1:
        raise InputError(f"{name}: a simulated genome needs a gene and a divergence from 0 to 1")
    contigs = simulate_contigs(
        make_species(seed, name, divergence), genes, rng_for(seed, "simulated genome", name)
    )
    fasta, gff = [], ["##gff-version 3", "# simulated genes, not those of any organism"]
    for number, (codes, models) in enumerate(contigs, 1):
        contig, letters = f"simulated{number}", decode(codes)
        fasta.append(f">{contig} simulated sequence, seed {seed}")
        fasta += [letters[at : at + _LINE_WIDTH] for at in range(0, len(letters), _LINE_WIDTH)]
        for index, gene in enumerate(models, 1):
            gff += _gff_rows(contig, f"{contig}.g{index}", gene)
    for path, lines in ((genome, fasta), (annotation, gff)):
        with open_output(path) as file:
            file.write("\n".join([*lines, ""]).encode())


def _gff_rows(contig: str, name: str, gene: Gene) -> Iterator[str]:
    def row(kind: str, start: int, end: int, attributes: str, phase: int | str = ".") -> str:
        fields = (contig, "simulated", kind, start + 1, end, ".", gene.strand, phase, attributes)
        return "\t".join(map(str, fields))

    span = min(gene.exons)[0], max(gene.exons)[1]
    yield row("gene", *span, f"ID={name}")
    yield row("mRNA", *span, f"ID={name}.t1;Parent={name}")
    coded = 0
    for exon, (start, end) in zip(gene.exons, gene.coding, strict=True):
        yield row("exon", *exon, f"Parent={name}.t1")
        yield row("CDS", start, end, f"Parent={name}.t1", phase=-coded % 3)
        coded += end - start
