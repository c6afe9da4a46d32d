"""The learned stage: a small network that corrects the site model's log-odds.

`weights` and `inputs` are plain numpy. The other modules import JAX, which takes a second or two,
so import them only where a network is used.
"""
