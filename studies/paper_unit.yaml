title: Tables 3 and 6 of Rolland et al. 2022, also with unit noise variance
extends: paper
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace], d: 50, n: 1000, variance: unit}
methods: [score, cam, grandag, varsort]
