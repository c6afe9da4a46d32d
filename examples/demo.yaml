# The demo: both studies, with every default method, on small simulated genomes.
# `divergence` is the distance from their common ancestor, from 0 to 1.

imbalance: 20

datasets:
  simulated_source: {simulate: {genes: 250, divergence: 0.1}, instances: 12600}
  simulated_near: {simulate: {genes: 250, divergence: 0.2}, instances: 12600}
  simulated_far: {simulate: {genes: 250, divergence: 0.7}, instances: 12600}

ensembles:
  organisms: [simulated_near, simulated_far]
  ratios: [5, 10, 20]
  folds: 3

adaptation:
  source: simulated_source
  targets: [simulated_near, simulated_far]
  sizes: [420, 2100]
  folds: 2
