"""A study, from data to report.

    snakemake --cores all                                    the paper's study, into results/paper
    snakemake --cores all --config study=quick out=DIR       any other study
    snakemake --cores all results/paper/tables/table3.md     one of its files

A job's file names end in a hash of its code, options and data, so an edit reruns what it affects.
docs/workflow.md shows how to use these rules in a Snakefile of your own.
"""

from score.workflow.pipeline import Pipeline

study = Pipeline(config, workflow)
OUT, JOBS = study.out, study.jobs


# Under `include:`, the name `all` is left to the user's own rule.
rule:
    name:
        "study" if study.is_included else "all"
    localrule: True
    input:
        study.goal,


rule generate:
    """A scenario's data sets, for a batch of seeds."""
    output:
        JOBS + "/{scenario}/data/{batch}.data.json",
    log:
        JOBS + "/{scenario}/data/{batch}.log",
    params:
        job=study.command,
        seeds=study.seeds("generate"),
    shell:
        "{params.job} {output:q} > {log:q}"


rule fit:
    """One method on a batch of a scenario's seeds. A crash or a timeout becomes a row."""
    input:
        data=ancient(study.data("fit")),
        choice=study.needs("fit"),
    output:
        JOBS + "/{scenario}/{method}/{batch}.fits.json",
    log:
        JOBS + "/{scenario}/{method}/{batch}.log",
    params:
        job=study.command,
        seeds=study.seeds("fit"),
        code=study.code,
    threads: study.threads
    resources:
        runtime=study.minutes,
        mem_mb=study.megabytes,
        gpu=study.gpus,
    shell:
        "{params.job} {output:q} {threads} > {log:q}"


rule select:
    """The best options of a method's grid, by its fits on other seeds."""
    input:
        data=ancient(study.data("select")),
        trials=study.needs("select"),
    output:
        JOBS + "/{scenario}/{method}/{key}.choice.json",
    log:
        JOBS + "/{scenario}/{method}/{key}.log",
    params:
        job=study.command,
    shell:
        "{params.job} {output:q} > {log:q}"


rule evaluate:
    """Every metric, for every fit of a scenario."""
    input:
        data=ancient(study.data("evaluate")),
        fits=study.needs("evaluate"),
    output:
        JOBS + "/{scenario}/{key}.metrics.json",
    log:
        JOBS + "/{scenario}/{key}.log",
    params:
        job=study.command,
    shell:
        "{params.job} {output:q} > {log:q}"


rule aggregate:
    """The stored results. With `update`, Snakemake leaves the earlier ones for the job to copy."""
    localrule: True
    input:
        study.needs("aggregate"),
    output:
        record=study.output("aggregate"),
        runs=update(report(OUT + "/runs.csv", category="Results")),
        study=update(report(OUT + "/study.json", category="Results")),
        graphs=update(OUT + "/graphs.parquet"),
    log:
        JOBS + "/aggregate.log",
    params:
        job=study.command,
        key=study.key("aggregate"),
    shell:
        "{params.job} {output.record:q} > {log:q}"


rule tables:
    """Each table as Markdown, LaTeX and CSV, in tables/."""
    localrule: True
    input:
        study.needs("tables"),
    output:
        report(directory(study.output("tables")), patterns=["tables/{name}"], category="Tables"),
    log:
        JOBS + "/tables.log",
    params:
        job=study.command,
    shell:
        "{params.job} {output:q} > {log:q}"


rule figures:
    """Each figure as PNG and PDF, in figures/."""
    localrule: True
    input:
        study.needs("figures"),
    output:
        report(directory(study.output("figures")), patterns=["figures/{name}"], category="Figures"),
    log:
        JOBS + "/figures.log",
    params:
        job=study.command,
    shell:
        "{params.job} {output:q} > {log:q}"


rule report:
    """One page with all of them."""
    localrule: True
    input:
        study.needs("report"),
    output:
        record=study.output("report"),
        page=update(report(OUT + "/report.html", category="Results")),
    log:
        JOBS + "/report.log",
    params:
        job=study.command,
    shell:
        "{params.job} {output.record:q} > {log:q}"


rule exhibit:
    """Makes any one table or figure a target. Which of them a study has depends on its rows."""
    localrule: True
    input:
        study.drawn,
    output:
        update(OUT + "/{kind,tables|figures}/{name,[^/]+}"),
    shell:
        "test -e {output:q} || cp {input:q}/{wildcards.kind}/{wildcards.name:q} {output:q}"


rule failures:
    """Wanted while earlier fits stand failed, so that even a run with no work reports them."""
    localrule: True
    output:
        temp(touch(JOBS + "/failures")),


if study.is_main:

    onsuccess:
        study.finish()

    onerror:
        study.explain()
