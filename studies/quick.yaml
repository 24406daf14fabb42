title: The paper's four methods on small graphs
seeds: 3
timeout: 600
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace], d: 10, n: 1000}
methods: [score, cam, grandag, varsort]
