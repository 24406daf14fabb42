title: How far the protocol's choices move SCORE and CAM
seeds: 10
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: gauss, d: 50, n: 1000, variance: [uniform, unit, roots]}
  - {generator: anm, graph: [ER1, ER4], noise: gauss, d: 20, n: 1000, variance: uniform}
methods:
  - score
  - {name: score, label: score_eta_0.0001, eta: 0.0001, only: {variance: uniform, d: 50}}
  - {name: score, label: score_eta_0.01, eta: 0.01, only: {variance: uniform, d: 50}}
  - {name: score, label: score_cutoff_0.0001, cutoff: 0.0001, only: {variance: uniform, d: 50}}
  - {name: score, label: score_cutoff_0.01, cutoff: 0.01, only: {variance: uniform, d: 50}}
  - {name: score, label: score_neighbours, neighbours: true, only: {variance: uniform}}
  - {name: score, label: score_pygam, pruner: pygam, only: {d: 20}}
  - cam
  - {name: cam, label: cam_cutoff_0.0001, cutoff: 0.0001, only: {variance: uniform, d: 50}}
  - {name: cam, label: cam_cutoff_0.01, cutoff: 0.01, only: {variance: uniform, d: 50}}
  - {name: cam, label: cam_no_neighbours, neighbours: false, only: {d: 20}}
  - {name: cam, label: cam_pygam, pruner: pygam, only: {variance: uniform}}
  # Its published figures are probably at unit variance.
  - {name: das, only: {variance: unit}}
  # Its D_top is the evidence on the variance rule.
  - {name: varsort, only: {d: 50}}
