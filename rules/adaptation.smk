# The cells of Table 5.4, and the fits that they share.
#
# Needs: the windows and labels of the source and of each target.
# Makes: one record for each (target, size, fold, features, method), under work/adaptation_cell/.


rule adaptation_split:
    input:
        plan.inputs("adaptation_split"),
    output:
        "work/adaptation_split/{target}/{size}.{key}.npy",
    log:
        "logs/adaptation_split/{target}/{size}.{key}.log",
    group:
        CELL_GROUP
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(300),
        runtime=growing(1),
    params:
        step=plan.step("adaptation_split"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


# In no group: every group needs it, so it would join them all into one.
rule source_fit:
    input:
        plan.inputs("source_fit"),
    output:
        "work/source_fit/{features}.{key}.npy",
    log:
        "logs/source_fit/{features}.{key}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(600),
        runtime=growing(2),
    params:
        step=plan.step("source_fit"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


rule filtered_fits:
    input:
        plan.inputs("filtered_fits"),
    output:
        "work/filtered_fits/{target}/{size}/{fold}.{features}.{key}.npy",
    log:
        "logs/filtered_fits/{target}/{size}/{fold}.{features}.{key}.log",
    group:
        CELL_GROUP
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(600),
        runtime=growing(1),
    params:
        step=plan.step("filtered_fits"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


rule adaptation_cell:
    input:
        plan.inputs("adaptation_cell"),
    output:
        "work/adaptation_cell/{target}/{size}/{fold}.{features}.{method}.{key}.json",
    log:
        "logs/adaptation_cell/{target}/{size}/{fold}.{features}.{method}.{key}.log",
    group:
        CELL_GROUP
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(2),
    params:
        step=plan.step("adaptation_cell"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"
