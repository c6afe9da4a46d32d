# The cells of Table 1.
#
# Needs: each organism's windows and labels.
# Makes: a record for each (budget, organism, ratio, repeat, fold, method), in work/ensemble_cell/.


rule resample:
    input:
        labels=plan.input("dataset", rules.encode.output.labels),
    output:
        "work/resample/{organism}/{ratio}.{key}.npy",
    log:
        "logs/resample/{organism}/{ratio}.{key}.log",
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


rule ensemble_split:
    input:
        labels=plan.input("dataset", rules.encode.output.labels),
        rows=plan.input("rows", rules.resample.output[0]),
    output:
        "work/ensemble_split/{budget}/{organism}/{ratio}.{repeat}.{key}.npy",
    log:
        "logs/ensemble_split/{budget}/{organism}/{ratio}.{repeat}.{key}.log",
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


rule ensemble_cell:
    input:
        windows=plan.input("dataset", rules.encode.output.windows),
        labels=plan.input("dataset", rules.encode.output.labels),
        splits=plan.input("splits", rules.ensemble_split.output[0]),
    output:
        "work/ensemble_cell/{budget}/{organism}/{ratio}/{repeat}.{fold}.{method}.{key}.json",
    log:
        "logs/ensemble_cell/{budget}/{organism}/{ratio}/{repeat}.{fold}.{method}.{key}.log",
    group:
        plan.cell_group
    conda:
        ENVIRONMENT
    resources:
        mem_mb=plan.growing(700),
        runtime=plan.growing(1),
    params:
        step=plan.step,
    shell:
        STEP
