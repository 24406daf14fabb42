"""Run a study under Snakemake: plan its jobs, do each one, and tell the user how far they are."""
