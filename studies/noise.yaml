# FLOP needs the flop extra.
title: Noise that is not additive, not Gaussian or not independent
seeds: 3
timeout: 1800
data:
  - {generator: anm, graph: ER1, d: 20, n: 1000, noise: [laplace, gumbel, uniform, exponential, student]}
  - {generator: anm, graph: ER1, d: 20, n: 1000, heteroscedastic: 0.5}
  - {generator: anm, graph: ER1, d: 20, n: 1000, post_nonlinear: 0.5}
  - {generator: anm, graph: ER1, d: 20, n: 1000, hidden: 0.1}
  - {generator: anm, graph: ER1, d: 20, n: 1000, measurement_error: 0.2}
methods:
  - score_flex
  - {name: score_flex, label: flex_scale, display: ScoreFlex (scale only), noise: scale, only: {noise: [gauss, exponential], hidden: 0, measurement_error: 0}}
  - {name: score_flex, label: flex_shape, display: ScoreFlex (shape only), noise: shape, only: {noise: [gauss, exponential], hidden: 0, measurement_error: 0}}
  - score_gp
  - score
  - cam
  - das
  - {name: grandag, only: {hidden: 0, measurement_error: 0}}
  - {name: nogam, only: {hidden: 0, measurement_error: 0}}
  - flop
