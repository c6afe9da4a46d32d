# From single cells to whole studies.
#
# Needs: the cells' records.
# Makes: one file of records for each study, the test scores that are kept, and lists of cells.

CELLS = plan.input(
    "cells",
    rules.ensemble_cell.output[0],
    rules.adaptation_cell.output[0],
    rules.genome_cell.output[0],
)
SUMMARIES = plan.input("summaries", rules.encode.output.summary, rules.checksums.output[0])


rule collect:
    input:
        cells=CELLS,
    output:
        "work/collect/{study}/{part}.{key}.json",
    log:
        "logs/collect/{study}/{part}.{key}.log",
    group:
        plan.cell_group
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(500),
        runtime=plan.growing(1),
    params:
        step=plan.step,
    shell:
        STEP


rule gather:
    input:
        summaries=SUMMARIES,
        parts=plan.input("parts", rules.collect.output[0]),
    output:
        "work/gather/{study}.{key}.json",
    log:
        "logs/gather/{study}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


rule predictions:
    input:
        cells=CELLS,
        splits=plan.input(
            "splits", rules.ensemble_split.output[0], rules.adaptation_split.output[0]
        ),
        windows=plan.input("dataset", rules.encode.output.windows),
        labels=plan.input("dataset", rules.encode.output.labels),
        places=plan.input("dataset", rules.encode.output.places),
    output:
        "work/predictions/{key}/scores.tsv.gz",
    log:
        "logs/predictions/{key}.log",
    group:
        plan.cell_group
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(800),
        runtime=plan.growing(1),
    params:
        step=plan.step,
    shell:
        STEP


# Some cells alone, by their names: work/cells/method=CTEOD,ratio=5.tsv
rule cells:
    input:
        cells=CELLS,
        trigger=plan.always,
    output:
        "work/cells/{selection}.tsv",
    log:
        "logs/cells/{selection}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP
