# The paper does not say whether GraN-DAG selected neighbours at d = 20. The form with the lower
# mean SHD here, on seeds that no table uses, has the label `grandag` in the study `extended`.
title: GraN-DAG at d = 20 with and without neighbour selection, on tuning seeds
seeds: [1000, 1001, 1002]
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace, gumbel], d: 20, n: 1000}
  - {generator: anm, graph: [SF1, SF4], noise: gauss, d: 20, n: 1000}
methods:
  - {name: grandag, label: grandag_neighbours, display: GraN-DAG (neighbours), neighbours: true}
  - {name: grandag, label: grandag_no_neighbours, display: GraN-DAG (no neighbours), neighbours: false}
