# fewsplice at commit 4767743 made the other files here from this config.
imbalance: 10
seed: 3
datasets:
  source: {simulate: {genes: 100, divergence: 0.1}, instances: 2750}
  near: {simulate: {genes: 100, divergence: 0.3}, instances: 2750}
methods:
  CTEOD: {rounds: 20}
ensembles:
  organisms: [near]
  ratios: [5]
  folds: 2
  methods: [LBE, CTEO, STEO, CTEP, STEP, CTEOD, STEOD, CTEPD, STEPD]
adaptation:
  source: source
  targets: [near]
  sizes: [220]
  folds: 1
  features: [1mer]
  methods:
    [lr_source, lr_target, da_lr_mix, da_lr_prior, da_nb, em_lr_soft, em_lr_hard, em_lr_both, da_svm]
