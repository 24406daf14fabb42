title: Tables 3 and 6 of Rolland et al. 2022
seeds: 10
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace], d: 50, n: 1000}
methods: [score, cam, grandag, varsort]
