# Both studies on your own genome:
#   fewsplice run --configfile own_organism.yaml
# Paths start where you type that command; a URL works in place of any of them.

datasets:
  my_organism:
    genome: genome.fa.gz
    annotation: genes.gff3 # or GTF, BED12, or a junction file

ensembles:
  organisms: [my_organism]

adaptation:
  source: c_elegans # from the catalogue, so it is downloaded
  targets: [my_organism]
