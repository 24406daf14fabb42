# Snakemake loads this by itself, since it lies beside the Snakefile.
scheduler: greedy
scheduler-subsample: 128  # Choosing among thousands of jobs would take as long as running one.
keep-going: true
# Outputs appear whole or not at all, and score holds a lock that kill -9 releases.
ignore-incomplete: true
keep-incomplete: true
nolock: true
