# Needs the causal-learn extra for PC and GES.
title: Standardising, iSCM and other mechanisms
seeds: 5
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], mechanism: gp, standardize: [none, after, during], noise: gauss, d: 20, n: 1000}
  - {generator: anm, graph: [ER1, ER4], mechanism: [sine, mlp, linear], standardize: [none, after], noise: gauss, d: 20, n: 1000}
methods: [score, cam, grandag, score_gp, pc, ges, varsort, r2sort, random_order]
