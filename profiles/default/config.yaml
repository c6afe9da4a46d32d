# Loaded by every run unless --workflow-profile names another.

# The default scheduler solves an integer program for each job that it starts.
scheduler: greedy
scheduler-subsample: 64

# Each step renames its files into place, so a file that exists is whole, even after kill -9.
keep-incomplete: true
ignore-incomplete: true
