# Trains the shipped `mammal` model anew, as results/mammal.model:
#   fewsplice run mammal --configfile examples/mammal.yaml
# It was made from GRCh38 chromosome 19 with Ensembl 91, and GRCh37 chromosome 20 with Ensembl 75.

datasets:
  human_chr19: {genome: data/human_chr19/genome.fa.gz, annotation: data/human_chr19/annotation.gff3.gz}
  human_chr20: {genome: data/human_chr20/genome.fa.gz, annotation: data/human_chr20/annotation.gff3.gz}
