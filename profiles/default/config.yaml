# Loaded by every run unless --workflow-profile names another.

# The default scheduler solves an integer program for each job that it starts.
scheduler: greedy
scheduler-subsample: 64

# One line of progress, in place of each job's description.
logger: fewsplice

# After kill -9, redo the jobs that were running.
rerun-incomplete: true
