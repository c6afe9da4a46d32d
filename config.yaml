# Both studies at full size. Put your changes in a file of your own and pass it with --configfile:
# its maps are merged into these, and its lists replace them. docs/configuration.md has every key.

seed: 0
site: acceptor # or donor
imbalance: 99 # decoys for each true site in a data set
repeats: 1 # draws of folds and labels from the same data sets
predictions: [] # methods whose test scores are kept, under results/predictions/

# The five organisms of the papers, at pinned releases. `instances` is the size of the data set.
catalogue:
  c_elegans:
    genome: https://ftp.ensembl.org/pub/release-112/fasta/caenorhabditis_elegans/dna/Caenorhabditis_elegans.WBcel235.dna.toplevel.fa.gz
    annotation: https://ftp.ensembl.org/pub/release-112/gff3/caenorhabditis_elegans/Caenorhabditis_elegans.WBcel235.112.gff3.gz
    instances: 120000
  c_remanei:
    genome: https://ftp.ebi.ac.uk/pub/databases/wormbase/parasite/releases/WBPS19/species/caenorhabditis_remanei/PRJNA577507/caenorhabditis_remanei.PRJNA577507.WBPS19.genomic.fa.gz
    annotation: https://ftp.ebi.ac.uk/pub/databases/wormbase/parasite/releases/WBPS19/species/caenorhabditis_remanei/PRJNA577507/caenorhabditis_remanei.PRJNA577507.WBPS19.annotations.gff3.gz
    instances: 160000
    sources: [WormBase, WormBase_imported] # WormBase's files hold gene finders' models too
  p_pacificus:
    genome: https://ftp.ebi.ac.uk/pub/databases/wormbase/parasite/releases/WBPS19/species/pristionchus_pacificus/PRJNA12644/pristionchus_pacificus.PRJNA12644.WBPS19.genomic.fa.gz
    annotation: https://ftp.ebi.ac.uk/pub/databases/wormbase/parasite/releases/WBPS19/species/pristionchus_pacificus/PRJNA12644/pristionchus_pacificus.PRJNA12644.WBPS19.annotations.gff3.gz
    instances: 160000
    sources: [WormBase, WormBase_imported]
  d_melanogaster:
    genome: https://ftp.ensembl.org/pub/release-112/fasta/drosophila_melanogaster/dna/Drosophila_melanogaster.BDGP6.46.dna.toplevel.fa.gz
    annotation: https://ftp.ensembl.org/pub/release-112/gff3/drosophila_melanogaster/Drosophila_melanogaster.BDGP6.46.112.gff3.gz
    instances: 160000
  a_thaliana:
    genome: https://ftp.ensemblgenomes.ebi.ac.uk/pub/plants/release-59/fasta/arabidopsis_thaliana/dna/Arabidopsis_thaliana.TAIR10.dna.toplevel.fa.gz
    annotation: https://ftp.ensemblgenomes.ebi.ac.uk/pub/plants/release-59/gff3/arabidopsis_thaliana/Arabidopsis_thaliana.TAIR10.59.gff3.gz
    instances: 160000

# Your own data sets. One with a catalogue name replaces that entry whole.
#   mine: {genome: genome.fa.gz, annotation: genes.gff3}
#   theirs: {windows: labelled.fasta}
datasets: {}

# Table 1: semi-supervised ensembles under class imbalance.
ensembles:
  organisms: [c_elegans, c_remanei, p_pacificus, d_melanogaster, a_thaliana] # [] turns it off
  ratios: [5, 10, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90, 99]
  folds: 10
  budgets: [stated] # the paper's 1% of labels; `scaled` labels up to 10%, and 0.05 labels 5%
  methods: [LBE, CTEO, STEO, CTEP, STEP, CTEOD, STEOD, CTEPD, STEPD, motif_em]

# Table 5.4: domain adaptation from one organism to others.
adaptation:
  source: c_elegans
  targets: [c_remanei, p_pacificus, d_melanogaster, a_thaliana] # [] turns it off
  sizes: [2500, 6500, 16000, 40000] # labelled target windows
  folds: 3
  features: [1mer, 1mer+3mer]
  tuning: validation # as the thesis did; `budget` uses only the labelled windows
  methods:
    - lr_source
    - lr_target
    - da_lr_mix
    - da_lr_prior
    - da_nb
    - em_lr_soft
    - em_lr_hard
    - em_lr_both
    - da_svm
    - motif_em

# `train` on whole genomes. Off by default.
genomes:
  organisms: [] # learning curves on held-out blocks, in results/genomes.tsv
  genes: [0, 10, 100, all]
  scan: [] # results/scans/NAME.bed.gz; such a data set needs only `genome`

# Settings by method. To run a new name, add it to a study's `methods` too.
#   CTEOD: {rounds: 50}
#   CTEP_agrees: {use: CTEP, partner: agrees}
#   STEO: {sweep: {rounds: [10, 50, 100]}}
#   forest: {use: sklearn.ensemble.RandomForestClassifier, n_estimators: 50}
#   my_method: {use: my_method.py}
methods: {}
