# Snakemake loads this by itself, since it lies beside the Snakefile.
scheduler: greedy
scheduler-subsample: 128  # or choosing among thousands of jobs takes as long as running one
keep-going: true
# File names say what a job depends on, so Snakemake's own records are not needed.
rerun-triggers: [mtime]
drop-metadata: true
# Outputs appear whole or not at all, and score holds a lock that kill -9 releases.
ignore-incomplete: true
keep-incomplete: true
nolock: true
