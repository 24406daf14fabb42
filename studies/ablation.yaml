# Downloads the light tunnel, or finds it in SCORE_DATA: see docs/datasets.md.
title: What the scale and the shape of the noise bring to ScoreFlex
seeds: 5
timeout: 1800
data:
  - {generator: anm, graph: ER1, d: 20, n: 1000, noise: exponential}
  - {generator: anm, graph: ER1, d: 20, n: 1000, heteroscedastic: 0.5}
  - {generator: anm, graph: ER1, d: 20, n: 1000, post_nonlinear: 0.5}
  - {generator: light_tunnel, standardize: after}
methods:
  - score_gp
  - {name: score_flex, label: flex_scale, display: ScoreFlex (scale only), noise: scale}
  - {name: score_flex, label: flex_shape, display: ScoreFlex (shape only), noise: shape}
  - score_flex
