# On top of four_genomes.yaml: the three genomes that can supply 160,000 windows, all at that size,
# and motif_em beside its own supervised first step.

datasets:
  c_elegans:
    genome: data/c_elegans/genome.fa.gz
    annotation: data/c_elegans/annotation.gff3.gz
    instances: 160000

methods:
  motif_supervised: {use: motif_em, max_rounds: 0}

ensembles:
  organisms: [c_elegans, d_melanogaster, a_thaliana]
  methods: [LBE, CTEO, STEO, CTEP, STEP, CTEOD, STEOD, CTEPD, STEPD, motif_em, motif_supervised]

adaptation:
  targets: []
