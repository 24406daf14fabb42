# The leaderboard's own scenarios were chosen here, on seeds that it does not report. A candidate is
# kept if none of these methods finds more than a quarter of its graphs or their classes exactly, and
# one of them beats the empty graph. FLOP and DirectLiNGAM need the environments of `make leaderboard`.
title: Candidates for the leaderboard's scenarios, on tuning seeds
seeds: [1000, 1001, 1002, 1003]
timeout: 1800
data:
  - {generator: anm, graph: ER4, d: 10, n: 300, standardize: during}
  - {generator: anm, graph: ER4, d: 11, n: 100, mechanism: linear, noise: uniform, standardize: after}
  - {generator: anm, graph: ER3, d: 12, n: 200, mechanism: mlp, noise: exponential}
  - {generator: anm, graph: ER2, d: 15, n: 100, noise: gumbel}
  - {generator: anm, graph: ER4, d: 16, n: 200, mechanism: sine, noise: laplace, standardize: during}
  - {generator: anm, graph: ER4, d: 18, n: 300, mechanism: linear, standardize: during}
  - {generator: anm, graph: ER4, d: 20, n: 500}
  - {generator: anm, graph: SF3, d: 25, n: 300, mechanism: mlp, noise: student}
  - {generator: anm, graph: ER1, d: 30, n: 100, mechanism: sine}
  - {generator: anm, graph: ER2, d: 50, n: 300, noise: laplace}
  - {generator: anm, graph: ER2, d: 10, n: 500, hidden: 0.2}
  - {generator: anm, graph: ER3, d: 10, n: 500, mechanism: sine, levels: 5}
  - {generator: anm, graph: ER2, d: 12, n: 500, mechanism: mlp, measurement_error: 0.3}
  - {generator: anm, graph: ER4, d: 12, n: 500, unfaithful: 1, linear_share: 0.5}
  - {generator: anm, graph: ER3, d: 15, n: 300, mechanism: mlp, heteroscedastic: 1, post_nonlinear: 1}
  - {generator: anm, graph: ER2, d: 16, n: 500, mechanism: sine, autocorrelation: 0.7, linear_share: 0.5}
  - {generator: anm, graph: ER2, d: 18, n: 500, mechanism: linear, noise: exponential, hidden: 0.1, measurement_error: 0.1}
  - {generator: anm, graph: ER2, d: 20, n: 500, mechanism: mlp, hidden: 0.1, heteroscedastic: 0.5}
  - {generator: anm, graph: SF2, d: 20, n: 500, hidden: 0.1, measurement_error: 0.1, heteroscedastic: 0.5, post_nonlinear: 0.5, autocorrelation: 0.3}
  - {generator: anm, graph: ER1, d: 25, n: 300, mechanism: mlp, levels: 7, post_nonlinear: 0.5, linear_share: 0.3}
methods:
  - score_flex
  - score_gp
  - cam
  - flop
  - {name: direct_lingam, python: .venv-lingam/bin/python, only: {mechanism: linear}}
  - empty
