title: ScoreFlex, ScoreGP, DAS and the controls on the paper's 40 data sets
seeds: 10
timeout: 1800
data:
  - {generator: anm, graph: [ER1, ER4], noise: [gauss, laplace], d: 50, n: 1000}
methods:
  - score
  - cam
  - score_flex
  - score_gp
  - {name: score_gp, label: gp_no_joint, display: ScoreGP (no joint search), joint: false, only: {graph: ER4, noise: gauss}}
  - das
  - varsort
  - r2sort
  - score_sort
  - random_order
  - empty
  - oracle_order
