# score bench STUDY --slurm, or snakemake --profile profiles/slurm. See docs/clusters.md.
executor: slurm
jobs: 100  # SLURM jobs in the queue at a time
# With one core for a SLURM job, the members of a group run in turn: their times add up, and
# their memory does not. A method's own `threads` are asked for as `cpus_per_task`.
cores: 1
latency-wait: 60
# With sacct, the default, a cluster that keeps no accounts never reports that a job has ended.
slurm-status-command: squeue

# Memory is in MB and time in minutes, for each member of a group. A fit's time follows from the
# study's `timeout`.
default-resources:
  mem_mb: 2000
  runtime: 10
  # slurm_account: mine
  # slurm_partition: short
set-resources:
  fit:
    mem_mb: 4000

# Most jobs take seconds, and would spend longer in the queue than at work.
groups:
  generate: generate
  fit: fit
  evaluate: evaluate
group-components:
  generate: 20
  fit: 8
  evaluate: 20
