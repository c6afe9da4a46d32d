"""One module for each `fewsplice` command."""
