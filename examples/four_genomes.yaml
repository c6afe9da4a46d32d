# The four genomes behind docs/results.md, which says where each comes from. They lie in data/.

datasets:
  c_elegans: {genome: data/c_elegans/genome.fa.gz, annotation: data/c_elegans/annotation.gff3.gz, instances: 120000}
  p_pacificus: {genome: data/p_pacificus/genome.fa.gz, annotation: data/p_pacificus/annotation.gff3.gz}
  d_melanogaster: {genome: data/d_melanogaster/genome.fa.gz, annotation: data/d_melanogaster/annotation.gff3.gz}
  a_thaliana: {genome: data/a_thaliana/genome.fa.gz, annotation: data/a_thaliana/annotation.gff3.gz}
ensembles:
  organisms: [c_elegans, p_pacificus, d_melanogaster, a_thaliana]
adaptation:
  targets: [p_pacificus, d_melanogaster, a_thaliana]
