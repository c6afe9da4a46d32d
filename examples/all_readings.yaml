# Table 1 under both label budgets and both readings of co-training's partner condition.

methods:
  CTEO_agrees: {use: CTEO, partner: agrees}
  CTEP_agrees: {use: CTEP, partner: agrees}
  CTEOD_agrees: {use: CTEOD, partner: agrees}
  CTEPD_agrees: {use: CTEPD, partner: agrees}

ensembles:
  budgets: [stated, scaled]
  methods:
    [LBE, CTEO, STEO, CTEP, STEP, CTEOD, STEOD, CTEPD, STEPD, motif_em,
     CTEO_agrees, CTEP_agrees, CTEOD_agrees, CTEPD_agrees]
