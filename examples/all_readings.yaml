# Table 1 under every reading of what its paper leaves open: both label budgets, both conditions
# on co-training's partner, and both readings of step 9 of Algorithm 4.

methods:
  CTEO_agrees: {use: CTEO, partner: agrees}
  CTEP_agrees: {use: CTEP, partner: agrees}
  CTEOD_agrees: {use: CTEOD, partner: agrees}
  CTEPD_agrees: {use: CTEPD, partner: agrees}
  CTEPD_both: {use: CTEPD, augment: both}
  STEPD_both: {use: STEPD, augment: both}
  CTEPD_agrees_both: {use: CTEPD, partner: agrees, augment: both}

ensembles:
  budgets: [stated, scaled]
  methods:
    [LBE, CTEO, STEO, CTEP, STEP, CTEOD, STEOD, CTEPD, STEPD, motif_em,
     CTEO_agrees, CTEP_agrees, CTEOD_agrees, CTEPD_agrees,
     CTEPD_both, STEPD_both, CTEPD_agrees_both]
