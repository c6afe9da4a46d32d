# From the config's data sets to labelled windows.
#
# Needs: each data set's genome and annotation, or its labelled windows, as a path or a URL.
# Makes: work/encode/<name>.<key>/ with windows.npy, labels.npy and summary.json.
#
# In every rule the plan supplies the inputs and the step's settings; see fewsplice.workflow.plan.


rule download:
    output:
        "downloads/{key}",
    log:
        "logs/download/{key}.log",
    localrule: True  # compute nodes often have no network
    conda:
        ENVIRONMENT
    params:
        step=plan.step("download"),
    shell:
        "{params.step} {log:q} {output:q}"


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
        step=plan.step("simulate"),
    shell:
        "{params.step} {log:q} {output:q}"


rule encode:
    input:
        plan.inputs("encode"),
    output:
        windows="work/encode/{name}.{key}/windows.npy",
        labels="work/encode/{name}.{key}/labels.npy",
        summary="work/encode/{name}.{key}/summary.json",
    log:
        "logs/encode/{name}.{key}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        step=plan.step("encode"),
    shell:
        "{params.step} {log:q} {output:q}"
