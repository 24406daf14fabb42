# docs/leaderboard.md explains this study. `make leaderboard` runs it, with the other packages' methods.
# It was fixed before any of its rows was run. Add or drop no scenario because of how a method does.
title: The leaderboard
seeds: 5
timeout: 1200
data:
  # The choices of `select` are made with the first scenario, so it is one that every method runs on.
  - {<<: &ours {generator: anm, family: our generator}, display: "Dense, iSCM (10)", graph: ER4, d: 10, n: 300, standardize: during}

  # No method of ours met these while it was designed.
  - {<<: &theirs {family: other simulators, blind: true}, generator: post_nonlinear, display: Post-nonlinear ER1, graph: ER1, seeds: 20}
  - {<<: *theirs, generator: post_nonlinear, display: Post-nonlinear ER4, graph: ER4, seeds: 20}
  # cdt's two Gaussian-process mechanisms are left out, since their draws depend on the BLAS library.
  - {<<: &cdt {<<: *theirs, generator: cdt, d: 15, n: 500, seeds: 10}, display: cdt linear, mechanism: linear}
  - {<<: *cdt, display: cdt polynomial, mechanism: polynomial}
  - {<<: *cdt, display: cdt sigmoid, mechanism: sigmoid_add}
  - {<<: *cdt, display: cdt neural network, mechanism: nn}
  - {<<: *theirs, generator: bnlearn, display: bnlearn ecoli70, network: ecoli70, n: 500}
  - {<<: *theirs, generator: bnlearn, display: bnlearn magic-niab, network: magic-niab, n: 500}
  - {<<: &line {<<: *theirs, generator: causal_assembly, standardize: after, seeds: 1}, display: Assembly station 1, station: 1}
  - {<<: *line, display: Assembly station 2, station: 2}
  - {<<: *line, display: Assembly station 3, station: 3}
  - {<<: *line, display: Assembly station 4, station: 4}
  - {<<: *line, display: Assembly station 5, station: 5}
  - {<<: *line, display: Assembly line, station: all}
  - {generator: sim_pairs, family: pairs, blind: true, display: SIM-G, variant: SIM-G}
  - {generator: sim_pairs, family: pairs, blind: true, display: SIM-ln, variant: SIM-ln}

  # These were in view.
  - {generator: syntren, family: other simulators, display: SynTReN}
  - {generator: light_tunnel, family: recorded data, display: Light tunnel, standardize: after}
  - {generator: sachs, family: recorded data, display: Sachs, seeds: 1}
  - {generator: tuebingen, family: pairs, display: Tübingen, standardize: after}
  - {generator: sim_pairs, family: pairs, display: SIM, variant: SIM}
  - {generator: sim_pairs, family: pairs, display: SIM-c, variant: SIM-c}

  # Our own scenarios come from the study `leaderboard_trials`. No two have the same `graph` and `d`,
  # so each has its own graphs. The number in a name is d.
  - {<<: *ours, display: "Linear, uniform (11)", graph: ER4, d: 11, n: 100, mechanism: linear, noise: uniform, standardize: after}
  - {<<: *ours, display: "Networks, skewed (12)", graph: ER3, d: 12, n: 200, mechanism: mlp, noise: exponential}
  - {<<: *ours, display: "Few rows (15)", graph: ER2, d: 15, n: 100, noise: gumbel}
  - {<<: *ours, display: "Dense sines (16)", graph: ER4, d: 16, n: 200, mechanism: sine, noise: laplace, standardize: during}
  - {<<: *ours, display: "Linear, Gaussian (18)", graph: ER4, d: 18, n: 300, mechanism: linear, standardize: during}
  - {<<: *ours, display: "Dense (20)", graph: ER4, d: 20, n: 500}
  - {<<: *ours, display: "Hubs, heavy tails (25)", graph: SF3, d: 25, n: 300, mechanism: mlp, noise: student}
  - {<<: *ours, display: "Sparse, few rows (30)", graph: ER1, d: 30, n: 100, mechanism: sine}
  - {<<: *ours, display: "Large (50)", graph: ER2, d: 50, n: 300, noise: laplace}

  - {<<: &broken {generator: anm, family: broken assumptions}, display: Hidden causes (10), graph: ER2, d: 10, n: 500, hidden: 0.2}
  - {<<: *broken, display: Five levels (10), graph: ER3, d: 10, n: 500, mechanism: sine, levels: 5}
  - {<<: *broken, display: Measurement error (12), graph: ER2, d: 12, n: 500, mechanism: mlp, measurement_error: 0.3}
  - {<<: *broken, display: Cancelling paths (12), graph: ER4, d: 12, n: 500, unfaithful: 1, linear_share: 0.5}
  - {<<: *broken, display: Not additive (15), graph: ER3, d: 15, n: 300, mechanism: mlp, heteroscedastic: 1, post_nonlinear: 1}
  - {<<: *broken, display: "Linear, hidden (18)", graph: ER2, d: 18, n: 500, mechanism: linear, noise: exponential, hidden: 0.1, measurement_error: 0.1}
  - {<<: *broken, display: "Hidden, uneven noise (20)", graph: ER2, d: 20, n: 500, mechanism: mlp, hidden: 0.1, heteroscedastic: 0.5}
  - {<<: *broken, display: Five at once (20), graph: SF2, d: 20, n: 500, hidden: 0.1, measurement_error: 0.1, heteroscedastic: 0.5, post_nonlinear: 0.5, autocorrelation: 0.3}
  - {<<: *broken, display: "Warped, rounded (25)", graph: ER1, d: 25, n: 300, mechanism: mlp, levels: 7, post_nonlinear: 0.5, linear_share: 0.3}

# Each grid has four values, the first of which is the default. One choice serves all scenarios.
# In `only`, null matches the scenarios that have no such option.
methods:
  # These run everywhere.
  - name: score_flex
    grid: &penalty {penalty: [5, 2.5, 10, 20]}
    select: &select {metric: shd, seeds: [1000], across: true, only: {generator: anm}}
  - {name: score_gp, grid: *penalty, select: *select}
  - {name: score, grid: &cutoff {cutoff: [0.001, 0.0001, 0.01, 0.05]}, select: *select}
  - {name: cam, grid: *cutoff, select: *select}
  - {name: caps, grid: *cutoff, select: *select}
  - {name: direct_lingam, python: &lingam .venv-lingam/bin/python}

  # These are too slow for the pairs that were in view, and the last two for the whole assembly line.
  - name: nogam
    grid: *cutoff
    select: *select
    only: &most
      generator: [anm, post_nonlinear, cdt, bnlearn, causal_assembly, syntren, light_tunnel, sachs, sim_pairs]
      variant: [null, SIM-G, SIM-ln]
  - name: topic
    python: .venv-topic/bin/python
    grid: {n_knots: [null, 4, 5, 7]}
    select: *select
    only: &no_line {<<: *most, station: [null, 1, 2, 3, 4, 5]}
  - {name: cam_uv, python: *lingam, grid: {alpha: [0.01, 0.001, 0.05, 0.1]}, select: *select, only: *no_line}

  # The rest leave out the pairs. GraN-DAG would take too long, DAS has SCORE's order, a test or a
  # linear Gaussian score cannot direct a pair, and chance there is 50%.
  - name: grandag
    grid: *cutoff
    select: *select
    only: &graphs {family: [our generator, broken assumptions, other simulators, recorded data]}
  - {name: das, grid: *cutoff, select: *select, only: *graphs}
  - {name: pc, grid: &alpha {alpha: [0.05, 0.001, 0.01, 0.1]}, select: *select, only: *graphs}
  - name: pc
    label: pc_rcit
    display: PC (RCIT)
    indep_test: rcit
    grid: *alpha
    select: *select
    only: &small_graphs {<<: *graphs, station: [null, 1, 2, 3, 4, 5]}
  - {name: fci, grid: *alpha, select: *select, only: *small_graphs}
  # These three try the same costs of an edge: 0.5, 1, 2 and 4 times log n.
  - {name: ges, grid: {lambda_value: [null, 1, 2, 4]}, select: *select, only: *small_graphs}
  - {name: boss, grid: {lambda_value: [2, 0.5, 1, 4]}, select: *select, only: *graphs}
  - {name: flop, grid: {lambda_bic: [2, 1, 4, 8]}, select: *select, only: *graphs}
  - {name: dagma, grid: &threshold {w_threshold: [0.3, 0.1, 0.2, 0.5]}, select: *select, only: *graphs}

  # These are the controls.
  - {name: varsort, grid: *cutoff, select: *select, only: *graphs}
  - {name: r2sort, grid: *cutoff, select: *select, only: *graphs}
  - {name: score_sort, grid: *cutoff, select: *select, only: *graphs}
  - {name: random_order, grid: *cutoff, select: *select, only: *graphs}
  - {name: oracle_order, grid: *cutoff, select: *select, only: *graphs}
  - {name: random_graph, only: *graphs}
  - {name: empty, only: *graphs}

  # These two are so slow that they run on up to 12 variables only.
  - name: resit
    python: *lingam
    grid: {alpha: [0.01, 0.001, 0.05, 0.1]}
    select: *select
    only: {generator: [anm, post_nonlinear, sim_pairs], d: [null, 10, 11, 12], variant: [null, SIM-G, SIM-ln]}
  - name: notears
    label: notears_mlp
    display: NOTEARS (MLP)
    model: mlp
    grid: *threshold
    select: *select
    only: {generator: [anm, post_nonlinear], d: [null, 10, 11, 12]}
