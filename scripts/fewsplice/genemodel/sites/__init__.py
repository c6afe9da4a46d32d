"""The site model: a hidden Markov model of splice sites and their flanks, along one strand."""
