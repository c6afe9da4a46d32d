# The cells of Table 5.4, and the fits that they share.
#
# Needs: the windows and labels of the source and of each target.
# Makes: a record for each (target, size, repeat, fold, features, method), in work/adaptation_cell/.


rule adaptation_split:
    input:
        labels=plan.input("dataset", rules.encode.output.labels),
    output:
        "work/adaptation_split/{target}/{size}.{repeat}.{key}.npy",
    log:
        "logs/adaptation_split/{target}/{size}.{repeat}.{key}.log",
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


# In no group: every group needs it, so it would join them all into one.
rule source_fit:
    input:
        windows=plan.input("source", rules.encode.output.windows),
        labels=plan.input("source", rules.encode.output.labels),
    output:
        "work/source_fit/{features}.{key}.npy",
    log:
        "logs/source_fit/{features}.{key}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(800),
        runtime=plan.growing(2),
    params:
        step=plan.step,
    shell:
        STEP


rule filtered_fits:
    input:
        windows=plan.input("dataset", rules.encode.output.windows),
        labels=plan.input("dataset", rules.encode.output.labels),
        splits=plan.input("splits", rules.adaptation_split.output[0]),
        source_windows=plan.input("source", rules.encode.output.windows),
        source_labels=plan.input("source", rules.encode.output.labels),
    output:
        "work/filtered_fits/{target}/{size}/{repeat}.{fold}.{features}.{key}.npy",
    log:
        "logs/filtered_fits/{target}/{size}/{repeat}.{fold}.{features}.{key}.log",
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


rule adaptation_cell:
    input:
        windows=plan.input("dataset", rules.encode.output.windows),
        labels=plan.input("dataset", rules.encode.output.labels),
        splits=plan.input("splits", rules.adaptation_split.output[0]),
        source_windows=plan.input("source", rules.encode.output.windows),
        source_labels=plan.input("source", rules.encode.output.labels),
        shared=plan.input("shared", rules.source_fit.output[0], rules.filtered_fits.output[0]),
    output:
        "work/adaptation_cell/{target}/{size}/{repeat}.{fold}.{features}.{method}.{key}.json",
    log:
        "logs/adaptation_cell/{target}/{size}/{repeat}.{fold}.{features}.{method}.{key}.log",
    group:
        plan.cell_group
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(1000),
        runtime=plan.growing(2),
    params:
        step=plan.step,
    shell:
        STEP
