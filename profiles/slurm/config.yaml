# Use as `snakemake --workflow-profile slurm` or `fewsplice run --slurm`. Name your partition and
# account with: --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 100
max-jobs-per-timespan: 30/10s
retries: 2
latency-wait: 60

# The CPUs of one submission, which runs a group of cells side by side. Fewer are asked for
# where the partition's nodes have fewer.
cores: 8
# For the light rules that stay on the submit host.
local-cores: 2

# As in the default profile, which this one can replace.
scheduler: greedy
scheduler-subsample: 64
logger: fewsplice
rerun-incomplete: true
