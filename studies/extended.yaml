# GES needs the causal-learn extra. Tables 3 and 6 reuse the rows of the study `paper`.
title: Tables 1 to 7 and 9 to 14 of Rolland et al. 2022
extends: paper
seeds: 10
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace, gumbel], d: [10, 20, 50], n: 1000}
  - {generator: anm, graph: [SF1, SF4], noise: gauss, d: [10, 20, 50], n: 1000}
methods:
  - score
  # The paper's CAM selects neighbours only at d = 50.
  - {name: cam, overrides: [{only: {d: [10, 20]}, neighbours: false}]}
  # The paper does not say whether GraN-DAG selected neighbours at d = 20. The label `grandag` has
  # the form with the lower SHD in the study `grandag_tuning`, and the other form stands beside it.
  - {name: grandag, overrides: [{only: {d: 20}, neighbours: true}]}
  - {name: grandag, label: grandag_no_neighbours, display: GraN-DAG (no neighbours), neighbours: false, only: {d: 20}}
  - varsort
  - ges
  # Table 7 also times SCORE's order without the pruning.
  - {name: score, label: score_order, display: SCORE's order, pruner: null, only: {graph: ER1, noise: gauss}}
  # The paper does not have these.
  - {name: nogam, only: {d: [10, 20]}}
  - score_gp
  - {name: score_flex, only: {noise: gumbel, graph: ER1, d: 50}}
