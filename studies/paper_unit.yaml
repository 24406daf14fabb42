# CAM does better than published on dense graphs. This tries two explanations on all of the paper's
# scenarios: that its data had unit noise variance, and that it was fitted on 800 of the 1000 rows.
title: CAM under the stated protocol, with unit noise variance, and on 800 rows
extends: paper
seeds: 10
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace, gumbel], d: [10, 20, 50], n: [1000, 800]}
  - {generator: anm, graph: [SF1, SF4], noise: gauss, d: [10, 20, 50], n: [1000, 800]}
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace, gumbel], d: [10, 20, 50], n: 1000, variance: unit}
  - {generator: anm, graph: [SF1, SF4], noise: gauss, d: [10, 20, 50], n: 1000, variance: unit}
methods:
  - {name: cam, overrides: [{only: {d: [10, 20]}, neighbours: false}]}
  # On the scenarios of Tables 3 and 6, these show whether unit variance also fits the other rows.
  - {name: score, only: &tables {graph: [ER1, ER4], noise: [gauss, laplace], d: 50, n: 1000}}
  - {name: varsort, only: *tables}
