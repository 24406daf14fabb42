# FLOP and BOSS need the flop and causal-learn extras.
title: Noise that is not additive, not Gaussian or not independent
seeds: 5
timeout: 1800
data:
  - {generator: anm, graph: ER2, d: 20, n: 1000, noise: [laplace, gumbel, uniform, exponential, student]}
  - {generator: anm, graph: ER2, d: 20, n: 1000, heteroscedastic: 0.5}
  - {generator: anm, graph: ER2, d: 20, n: 1000, post_nonlinear: 0.5}
  - {generator: anm, graph: ER2, d: 20, n: 1000, hidden: 0.1}
  - {generator: anm, graph: ER2, d: 20, n: 1000, measurement_error: 0.2}
methods: [score_flex, score_gp, score, cam, grandag, das, nogam, varsort, flop, boss]
