# Run it with `make leaderboard`, which has the packages of the peers: see CONTRIBUTING.md.
# The scenarios were fixed before it was run. Every method has its default options.
title: The leaderboard
seeds: 5
timeout: 3600
data:
  # Graphs
  - {generator: anm, graph: [ER1, ER2, ER4, SF2], d: 20, n: 1000}
  # Noises
  - {generator: anm, graph: ER1, d: 20, n: 1000, noise: [laplace, gumbel, uniform, exponential, student]}
  # Mechanisms. The last two are those that the linear methods assume.
  - {generator: anm, graph: ER2, d: 20, n: 1000, mechanism: [sine, mlp, linear]}
  - {generator: anm, graph: ER2, d: 20, n: 1000, mechanism: linear, noise: uniform}
  # Standardised data
  - {generator: anm, graph: ER2, d: 20, n: 1000, standardize: [after, during]}
  # Broken assumptions. ER1 has too few triangles to be unfaithful.
  - {generator: anm, graph: ER1, d: 20, n: 1000, heteroscedastic: 0.5}
  - {generator: anm, graph: ER1, d: 20, n: 1000, post_nonlinear: 0.5}
  - {generator: anm, graph: ER1, d: 20, n: 1000, hidden: 0.1}
  - {generator: anm, graph: ER1, d: 20, n: 1000, measurement_error: 0.2}
  - {generator: anm, graph: ER1, d: 20, n: 1000, autocorrelation: 0.5}
  - {generator: anm, graph: ER1, d: 20, n: 1000, linear_share: 0.5}
  - {generator: anm, graph: ER1, d: 20, n: 1000, levels: 5}
  - {generator: anm, graph: ER2, d: 20, n: 1000, unfaithful: 1}
  # Few rows and many
  - {generator: anm, graph: ER1, d: 20, n: [200, 10000]}
  # Recorded data, as in real.yaml
  - {generator: light_tunnel, standardize: after}
  - {generator: syntren}
  - {generator: sachs, seeds: 1}
  - {generator: tuebingen, standardize: after}
  # Small enough for RESIT and the MLPs
  - {generator: anm, graph: ER2, d: 10, n: 500}
methods:
  - score_flex
  - score_gp
  - score
  - cam
  - {name: direct_lingam, python: .venv-lingam/bin/python}
  # The rest leave out Tübingen's 99 pairs. GraN-DAG and NoGAM would take too long, DAS has SCORE's
  # order, the linear Gaussian methods cannot direct a standardised pair, and chance there is 50%.
  - {name: grandag, only: &graphs {generator: [anm, light_tunnel, syntren, sachs]}}
  - {name: nogam, only: *graphs}
  - {name: das, only: *graphs}
  - {name: pc, only: *graphs}
  - {name: ges, only: *graphs}
  - {name: boss, only: *graphs}
  - {name: flop, only: *graphs}
  - {name: dagma, only: *graphs}
  - {name: varsort, only: *graphs}
  - {name: r2sort, only: *graphs}
  - {name: score_sort, only: *graphs}
  - {name: random_order, only: *graphs}
  - {name: random_graph, only: *graphs}
  - {name: empty, only: *graphs}
  - {name: oracle_order, only: *graphs}
  - {name: resit, python: .venv-lingam/bin/python, only: {d: 10}}
  - {name: dagma, label: dagma_mlp, display: DAGMA-MLP, model: mlp, only: {d: 10}}
  - {name: notears, label: notears_mlp, display: NOTEARS-MLP, model: mlp, only: {d: 10}}
