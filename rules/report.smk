# From the studies to what people read.
#
# Needs: each study's gathered records, and each data set's summary.
# Makes: the tables and the report in keyed folders of work/, and copies of them in results/.


rule ensemble_table:
    input:
        study=plan.input("study", rules.gather.output[0]),
    output:
        tsv=report(
            "work/ensemble_table/{key}/table1.tsv",
            caption="captions/table1.rst",
            category="Tables",
        ),
        cells="work/ensemble_table/{key}/table1_cells.tsv",
        markdown="work/ensemble_table/{key}/table1.md",
        latex="work/ensemble_table/{key}/table1.tex",
        tabular="work/ensemble_table/{key}/table1_tabular.tex",
    log:
        "logs/ensemble_table/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


rule adaptation_table:
    input:
        study=plan.input("study", rules.gather.output[0]),
    output:
        tsv=report(
            "work/adaptation_table/{key}/table5_4.tsv",
            caption="captions/table5_4.rst",
            category="Tables",
        ),
        cells="work/adaptation_table/{key}/table5_4_cells.tsv",
        markdown="work/adaptation_table/{key}/table5_4.md",
        latex="work/adaptation_table/{key}/table5_4.tex",
        tabular="work/adaptation_table/{key}/table5_4_tabular.tex",
    log:
        "logs/adaptation_table/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


rule genome_table:
    input:
        study=plan.input("study", rules.gather.output[0]),
    output:
        tsv=report(
            "work/genome_table/{key}/genomes.tsv",
            caption="captions/genomes.rst",
            category="Tables",
        ),
        markdown="work/genome_table/{key}/genomes.md",
    log:
        "logs/genome_table/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


rule provenance:
    input:
        summaries=SUMMARIES,
    output:
        "work/provenance/{key}/provenance.json",
    log:
        "logs/provenance/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP


rule report_page:
    input:
        provenance=plan.input("provenance", rules.provenance.output[0]),
        studies=plan.input("studies", rules.gather.output[0]),
    output:
        page=report(
            "work/report_page/{key}/report.html", caption="captions/page.rst", category="Report"
        ),
        figures=report(
            directory("work/report_page/{key}/figures"),
            patterns=["{figure}.png"],
            caption="captions/figures.rst",
            category="Figures",
        ),
        markdown="work/report_page/{key}/report.md",
    log:
        "logs/report_page/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=lambda wildcards, input: plan.step(wildcards, input, usage_in=rules.provenance.log[0]),
    shell:
        STEP


# The only rule that writes to results/. With each file go the figures beside it and its provenance.
rule publish:
    input:
        made=plan.input(
            "made",
            rules.ensemble_table.output,
            rules.adaptation_table.output,
            rules.genome_table.output,
            rules.scan.output,
            rules.mammal_model.output,
            rules.predictions.output,
            rules.provenance.output,
            rules.report_page.output,
        ),
        provenance=plan.input("provenance", rules.provenance.output[0]),
        trigger=lambda wildcards: plan.trigger(wildcards, rules.publish.output[0]),
    output:
        update("results/{result}"),
    log:
        "logs/publish/{result}.log",
    wildcard_constraints:
        result=RESULT_NAMES,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=plan.step,
    shell:
        STEP
