# Downloads its data, or finds them in SCORE_DATA: see docs/datasets.md. FLOP needs the flop extra.
title: The light tunnel, Tübingen, SynTReN and Sachs
timeout: 1800
data:
  - {generator: light_tunnel, standardize: after}
  - {generator: light_tunnel, standardize: after, rows: all}
  - {generator: syntren}
  - {generator: sachs}
  - {generator: tuebingen, standardize: after}
methods:
  - score_flex
  - score_gp
  - {name: score, only: {generator: [light_tunnel, syntren, sachs]}}
  - cam
  - {name: grandag, only: {generator: [syntren, sachs]}}
  - {name: das, only: {generator: [syntren, sachs]}}
  - {name: nogam, only: {generator: [syntren, sachs]}}
  - {name: flop, only: {generator: [light_tunnel, syntren, sachs]}}
  - {name: random_order, only: {generator: [light_tunnel, syntren, sachs]}}
  - {name: empty, only: {generator: [light_tunnel, syntren, sachs]}}
