# The cells of Table 1.
#
# Needs: each organism's windows and labels.
# Makes: one record for each (budget, organism, ratio, fold, method), under work/ensemble_cell/.


rule resample:
    input:
        plan.inputs("resample"),
    output:
        "work/resample/{organism}/{ratio}.{key}.npy",
    log:
        "logs/resample/{organism}/{ratio}.{key}.log",
    group:
        CELL_GROUP
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(300),
        runtime=growing(1),
    params:
        step=plan.step("resample"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


rule ensemble_split:
    input:
        plan.inputs("ensemble_split"),
    output:
        "work/ensemble_split/{budget}/{organism}/{ratio}.{key}.npy",
    log:
        "logs/ensemble_split/{budget}/{organism}/{ratio}.{key}.log",
    group:
        CELL_GROUP
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(300),
        runtime=growing(1),
    params:
        step=plan.step("ensemble_split"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


rule ensemble_cell:
    input:
        plan.inputs("ensemble_cell"),
    output:
        "work/ensemble_cell/{budget}/{organism}/{ratio}/{fold}.{method}.{key}.json",
    log:
        "logs/ensemble_cell/{budget}/{organism}/{ratio}/{fold}.{method}.{key}.log",
    group:
        CELL_GROUP
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(600),
        runtime=growing(1),
    params:
        step=plan.step("ensemble_cell"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"
