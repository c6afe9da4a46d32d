"""What the Snakefile calls: the config check, the plan of jobs and the progress display."""
