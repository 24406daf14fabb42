title: Copied plug-ins
seeds: 2
timeout: 600
data:
  - {generator: copied_anm, graph: ER1, d: 4, n: 200, mechanism: sine}
methods:
  - {name: copied_score, label: strict, cutoff: 0.0001, only: {d: 4}, timeout: 300}
  - oracle_copied
metrics: [shd, d_top, copied_sid]
