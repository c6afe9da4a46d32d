$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [seed, site, imbalance, catalogue, datasets, ensembles, adaptation, methods]
properties:
  seed: {type: integer, minimum: 0}
  site: {enum: [acceptor, donor]}
  imbalance: &count {type: integer, minimum: 1}
  repeats: {type: integer, minimum: 1, maximum: 1000}
  catalogue: &datasets
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        genome: &text {type: string, minLength: 1}
        annotation: {type: [string, array], minLength: 1, minItems: 1, items: *text}
        windows: *text
        simulate:
          type: object
          additionalProperties: false
          required: [genes, divergence]
          properties:
            genes: *count
            divergence: {type: number, minimum: 0, maximum: 1}
        instances: *count
        sources: &names {type: array, uniqueItems: true, items: *text}
        sha256:
          type: object
          additionalProperties: false
          properties:
            genome: &sha256 {type: string, pattern: "^[0-9a-fA-F]{64}$"}
            annotation: {<<: *sha256, type: [string, array], items: *sha256}
            windows: *sha256
  datasets: *datasets
  predictions: *names
  ensembles:
    type: object
    additionalProperties: false
    required: [organisms, ratios, folds, budgets, methods]
    properties:
      organisms: *names
      ratios: &counts {type: array, minItems: 1, uniqueItems: true, items: *count}
      folds: {type: integer, minimum: 2, maximum: 1000}
      budgets:
        type: array
        minItems: 1
        uniqueItems: true
        items: {if: {type: number}, then: {exclusiveMinimum: 0, maximum: 1}, else: {enum: [stated, scaled]}}
      methods: &methods {type: array, minItems: 1, uniqueItems: true, items: *text}
  adaptation:
    type: object
    additionalProperties: false
    required: [source, targets, sizes, folds, features, tuning, methods]
    properties:
      source: *text
      targets: *names
      sizes: *counts
      folds: {type: integer, minimum: 1, maximum: 1000}
      features: {type: array, minItems: 1, uniqueItems: true, items: {enum: [1mer, 1mer+3mer]}}
      tuning: {enum: [validation, budget]}
      methods: *methods
  genomes:
    type: object
    additionalProperties: false
    required: [organisms, genes, scan]
    properties:
      organisms: *names
      genes:
        type: array
        minItems: 1
        uniqueItems: true
        items: {if: {type: number}, then: {type: integer, minimum: 0}, else: {enum: [all]}}
      scan: *names
  methods:
    type: object
    additionalProperties:
      type: object
      properties:
        use: *text
        sweep:
          type: object
          minProperties: 1
          additionalProperties: {type: array, minItems: 1, uniqueItems: true, asTyped: true}
      additionalProperties: {asTyped: true} # a method's settings are not ours to retype
