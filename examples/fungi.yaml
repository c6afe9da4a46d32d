# Both studies on two whole fungal genomes, after examples/four_genomes.yaml.
# `python -m benchmarks.debian_genomes --data data` writes them.

datasets:
  u_maydis: {genome: data/u_maydis/genome.fa.gz, annotation: data/u_maydis/annotation.gff3.gz}
  z_tritici: {genome: data/z_tritici/genome.fa.gz, annotation: data/z_tritici/annotation.gff3.gz}
methods:
  motif_supervised: {use: motif_em, max_rounds: 0}
ensembles:
  organisms: [u_maydis, z_tritici]
  ratios: [5, 20, 50, 99]
  methods: [LBE, CTEO, STEO, CTEP, STEP, CTEOD, STEOD, CTEPD, STEPD, motif_em, motif_supervised]
adaptation:
  targets: [u_maydis, z_tritici]
  sizes: [2500, 40000]
