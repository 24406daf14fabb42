# Needs the cdt extra for Sachs, and SynTReN in data/syntren: see docs/datasets.md.
title: Sachs and SynTReN
seeds: 10
timeout: 1800
data:
  - {generator: sachs, seeds: 1}
  - {generator: folder, path: data/syntren, name: syntren, standardize: after}
methods: [score, cam, grandag, das, nogam, score_gp, random_order, empty]
