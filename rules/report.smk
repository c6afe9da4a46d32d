# From the cells' records to what people read.
#
# Needs: the records of both studies' cells, and each data set's summary.
# Makes: everything under results/.


rule collect:
    input:
        plan.inputs("collect"),
    output:
        "work/collect/{study}/{part}.{key}.json",
    log:
        "logs/collect/{study}/{part}.{key}.log",
    group:
        CELL_GROUP
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(300),
        runtime=growing(1),
    params:
        step=plan.step("collect"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


rule gather:
    input:
        plan.inputs("gather"),
    output:
        "work/gather/{study}.{key}.json",
    log:
        "logs/gather/{study}.{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step("gather"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


rule ensemble_table:
    input:
        study=fresh_inputs(workflow, plan, "ensemble_table"),
        provenance=lambda _: provenance_of_named_files(plan, workflow.dag_settings.targets),
    output:
        tsv=report("results/table1.tsv", caption="captions/table1.rst", category="Tables"),
        cells="results/table1_cells.tsv",
        markdown="results/table1.md",
        latex="results/table1.tex",
    log:
        "logs/ensemble_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step("ensemble_table"),
    shell:
        "{params.step} {log:q} {output:q} {input.study:q}"


rule adaptation_table:
    input:
        study=fresh_inputs(workflow, plan, "adaptation_table"),
        provenance=lambda _: provenance_of_named_files(plan, workflow.dag_settings.targets),
    output:
        tsv=report("results/table5_4.tsv", caption="captions/table5_4.rst", category="Tables"),
        cells="results/table5_4_cells.tsv",
        markdown="results/table5_4.md",
        latex="results/table5_4.tex",
    log:
        "logs/adaptation_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step("adaptation_table"),
    shell:
        "{params.step} {log:q} {output:q} {input.study:q}"


rule provenance:
    input:
        fresh_inputs(workflow, plan, "provenance"),
    output:
        "results/provenance.json",
    log:
        "logs/provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step("provenance"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"


rule report_page:
    input:
        fresh_inputs(workflow, plan, "report_page"),
    output:
        page=report("results/report.html", caption="captions/page.rst", category="Report"),
        figures=report(
            directory("results/figures"),
            patterns=["{figure}.png"],
            caption="captions/figures.rst",
            category="Figures",
        ),
        markdown="results/report.md",
    log:
        "logs/report_page.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step("report_page"),
    shell:
        "{params.step} {log:q} {output:q} {input:q}"
