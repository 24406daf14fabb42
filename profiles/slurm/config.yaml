# score bench STUDY --slurm, or snakemake --profile profiles/slurm. See docs/clusters.md.
executor: slurm
jobs: 100  # SLURM jobs in the queue at a time
latency-wait: 60
# With sacct, the default, a cluster that keeps no accounts never reports that a job has ended.
slurm-status-command: squeue

# Memory is in MB and time in minutes. A fit's own follow from the study's `memory` and `timeout`.
default-resources:
  mem_mb: 2000
  runtime: 60
  # slurm_account: mine
  # slurm_partition: short
