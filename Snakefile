"""A study, from data to report.

    snakemake --cores all                                  the paper study, into results/paper
    snakemake --cores all --config study=quick out=DIR     any other

A job's file name holds a hash of its code, options and data, so only what changed is missing.
On one machine, a job of the first three rules is a worker, which does many of them in turn.
"""

from score.workflow.workflow import Run, local_cores

study = Run(config, remote=workflow.remote_exec, cores=local_cores(workflow))
JOB = study.command


localrules:
    all,
    aggregate,
    render,
    remind,


onstart:
    study.start()


onsuccess:
    study.finish()


rule all:
    input:
        study.goal,


# The next three rules record a failure as their output. If the job itself is killed, `lost` does.
rule generate:
    output:
        "generate/{job}.json",
    shell:
        "({JOB} {output} $PPID) || ({JOB} {output} $PPID lost)"


rule fit:
    input:
        study.needs("fit"),
    output:
        "fit/{job}.json",
    resources:
        runtime=study.minutes,
    shell:
        "({JOB} {output} $PPID) || ({JOB} {output} $PPID lost)"


rule evaluate:
    input:
        study.needs("evaluate"),
    output:
        "evaluate/{job}.json",
    shell:
        "({JOB} {output} $PPID) || ({JOB} {output} $PPID lost)"


# On a cluster, these two are not grouped with other jobs.
use rule fit as fit_alone with:
    wildcard_constraints:
        job=study.alone,
    threads: study.threads
    resources:
        runtime=study.minutes,
        cpus_per_task=study.threads,
        mem_mb=study.megabytes,
        gpu=study.gpus,


use rule evaluate as select with:
    wildcard_constraints:
        job=".*/choice-[^/]*",


ruleorder: fit_alone > fit
ruleorder: select > evaluate


rule aggregate:
    """runs.csv, study.json and graphs.parquet"""
    input:
        study.needs("aggregate"),
    output:
        "aggregate/{job}.json",
    shell:
        "{JOB} {output} $PPID"


rule render:
    """Tables, figures and report.html"""
    input:
        study.needs("render"),
    output:
        "render/{job}.json",
    shell:
        "{JOB} {output} $PPID"


rule remind:
    """Wanted while earlier fits stand failed, so that even a run with no work reports them."""
    output:
        temp(touch("remind")),
