# A method of your own beside the others. From the checkout:
#   fewsplice demo --configfile examples/own_method.yaml

methods:
  weight_matrix: {use: examples/weight_matrix.py, flank: 15}

ensembles:
  methods: [LBE, STEOD, motif_em, weight_matrix]

adaptation:
  methods: [lr_target, motif_em, weight_matrix]
