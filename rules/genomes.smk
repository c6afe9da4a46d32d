# The third study: `train` on whole genomes.
#
# Needs: each data set's genome, and its annotation unless it is only scanned.
# Makes: a record for each (organism, genes, draw), in work/genome_cell/; and scores, in work/scan/.


rule genome_cell:
    input:
        genome=GENOME,
        annotation=ANNOTATION,
    output:
        "work/genome_cell/{organism}/{genes}.{draw}.{key}.json",
    log:
        "logs/genome_cell/{organism}/{genes}.{draw}.{key}.log",
    group:
        plan.cell_group
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(2500),
        runtime=plan.growing(60),
    params:
        step=plan.step,
    shell:
        STEP


rule scan:
    input:
        genome=GENOME,
        annotation=ANNOTATION,
    output:
        "work/scan/{name}.{key}/scores.bed.gz",
    log:
        "logs/scan/{name}.{key}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(2500),
        runtime=plan.growing(240),
    params:
        step=plan.step,
    shell:
        STEP


rule checksums:
    input:
        genome=GENOME,
        annotation=ANNOTATION,
    output:
        "work/checksums/{name}.{key}.json",
    log:
        "logs/checksums/{name}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


rule mammal_model:
    input:
        chr19=plan.input("chr19", rules.download.output[0]),
        chr20=plan.input("chr20", rules.download.output[0]),
    output:
        "work/mammal_model/{key}/mammal.model",
    log:
        "logs/mammal_model/{key}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(4000),
        runtime=plan.growing(60),
    params:
        step=plan.step,
    shell:
        STEP
