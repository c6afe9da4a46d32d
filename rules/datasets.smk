# From the config's data sets to labelled windows.
#
# Needs: each data set's genome and annotation, or its labelled windows, as a path or a URL.
# Makes: work/encode/<name>.<key>/ with the windows, their labels and places, and a summary.


# Local, since compute nodes often have no network.
rule download:
    output:
        "downloads/{key}",
    log:
        "logs/download/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


rule simulate:
    output:
        genome="work/simulate/{name}.{key}/simulated.fa",
        annotation="work/simulate/{name}.{key}/simulated.gff3",
    log:
        "logs/simulate/{name}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


# A data set's own files. Those on disk already are no rule's output, and reach the step too.
GENOME = plan.input("genome", rules.download.output[0], rules.simulate.output.genome)
ANNOTATION = plan.input("annotation", rules.download.output[0], rules.simulate.output.annotation)


rule encode:
    input:
        genome=GENOME,
        annotation=ANNOTATION,
        labelled=plan.input("labelled", rules.download.output[0]),
    output:
        windows="work/encode/{name}.{key}/windows.npy",
        labels="work/encode/{name}.{key}/labels.npy",
        places="work/encode/{name}.{key}/places.npy",
        summary="work/encode/{name}.{key}/summary.json",
    log:
        "logs/encode/{name}.{key}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(2500),
        runtime=plan.growing(15),
    params:
        step=plan.step,
    shell:
        STEP
