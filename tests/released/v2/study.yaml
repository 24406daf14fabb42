title: Stored by the second release
seeds: 2
timeout: 600
data:
  - {generator: anm, graph: ER1, d: 4, n: 200, mechanism: [sine, linear]}
methods:
  - {name: score, label: strict, display: Strict SCORE, cutoff: 0.0001, only: {mechanism: sine}}
  - {name: mine, grid: {threshold: [0.2, 0.6]}}
  - {name: mine, label: tuned, grid: {threshold: [0.2, 0.6]}, select: {metric: shd, seeds: [1000]}}
  - {name: mine, label: broken, threshold: high, threads: 1, memory: 1GB}
metrics: [shd, sid, d_top, auroc, code]
