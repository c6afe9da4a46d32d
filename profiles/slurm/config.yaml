# Use as `snakemake --workflow-profile slurm` or `fewsplice run --slurm`. Name your partition and
# account with: --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 100
max-jobs-per-timespan: 30/10s
retries: 2
latency-wait: 60

# The CPUs of one submission, which runs a group of cells side by side.
cores: 8
# For the light rules that stay on the submit host.
local-cores: 2

# Works with or without accounting.
slurm-status-command: squeue

# As in the default profile, which this one can replace. Here they also keep the finished cells
# of a group in which one cell failed.
scheduler: greedy
scheduler-subsample: 64
keep-incomplete: true
ignore-incomplete: true
