title: "The paper's other settings: smaller graphs, scale-free graphs and Gumbel noise"
seeds: 10
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace], d: [10, 20], n: 1000}
  - {generator: anm, graph: [SF1, SF4], noise: gauss, d: [10, 20, 50], n: 1000}
  - {generator: anm, graph: [ER1, ER4], noise: gumbel, d: [10, 20, 50], n: 1000}
methods:
  - score
  - cam
  - {name: grandag, only: {d: [10, 20]}}
  - {name: grandag, label: grandag_neighbours, display: GraN-DAG (neighbours), neighbours: true, only: {d: 20, graph: [SF1, SF4]}}
  - {name: nogam, only: {d: [10, 20]}}
  - score_gp
  - {name: score_flex, only: {noise: gumbel, graph: ER1, d: 50}}
