# For each term of a report: a pattern that finds it in the text, and its meaning.
scenario:
  pattern: '[Ss]cenario'
  meaning: one kind of data, of which each seed gives one data set
blind:
  pattern: '[Bb]lind'
  meaning: data that were kept out of view while this project's methods were designed; all other data were in view
source:
  pattern: \d sources?\b|Sources
  meaning: one simulator or collection of data, which counts once however many scenarios it has
mean rank:
  pattern: '[Mm]ean rank'
  meaning: a method's place in each scenario, averaged over the scenarios; 1 is the best
failure:
  pattern: '[Ff]ailures?\b'
  meaning: a fit that raised an error, timed out or gave no value
cell:
  pattern: \bcells?\b
  meaning: one method's mean of one metric in one scenario
z:
  pattern: \|z\||\bz\b
  meaning: our mean less the published one, in standard errors of that difference
sd:
  pattern: \bsd\b
  meaning: the standard deviation over the seeds
SHD:
  pattern: SHD(?! \(CPDAG)
  meaning: structural Hamming distance, the number of missing, extra and reversed edges; lower is better
SHD (CPDAG):
  pattern: SHD \(CPDAG\)
  meaning: the SHD between Markov equivalence classes, which forgives an undirected edge where the class has one
SID:
  pattern: \bSID
  meaning: structural intervention distance, the number of ordered pairs whose causal effect the graph would get wrong; lower is better
D_top:
  pattern: D_top
  meaning: the number of true edges that point against the method's order; lower is better
Parent AID:
  pattern: \bAID
  meaning: the SID, extended to graphs with undirected edges
precision:
  pattern: '[Pp]recision'
  meaning: the share of the edges found that are true
recall:
  pattern: '[Rr]ecall'
  meaning: the share of the true edges that are found
F1:
  pattern: \bF1
  meaning: the harmonic mean of precision and recall, from 0 to 1; higher is better
Skeleton F1:
  pattern: Skeleton F1
  meaning: the F1 with directions ignored
Confounded F1:
  pattern: Confounded F1
  meaning: the F1 of the pairs that a method says have a hidden common cause
AUROC:
  pattern: AUROC
  meaning: the area under the ROC curve of the method's edge scores
AUPRC:
  pattern: AUPRC
  meaning: the area under the precision-recall curve of the edge scores
direction accuracy:
  pattern: Direction accuracy
  meaning: the share of cause-effect pairs whose cause is named rightly; chance is 0.5
oracle:
  pattern: '[Oo]racle'
  meaning: a control that is given the true causal order
anm:
  pattern: \banm\b
  meaning: this project's generator of additive noise models
ER1, ER4:
  pattern: \bER\d
  meaning: Erdős-Rényi random graphs with one, four or so many edges for each variable
SF1, SF4:
  pattern: \bSF\d
  meaning: scale-free graphs, in which each new variable takes so many parents
d:
  pattern: \bd ?=
  meaning: the number of variables
n:
  pattern: \bn ?=
  meaning: the number of rows
gauss, laplace, gumbel:
  pattern: \b(gauss|laplace|gumbel)\b
  meaning: the distribution of the noise
mechanism:
  pattern: mechanism=
  meaning: the kind of function by which parents act; gp is a Gaussian process, and mlp a small network
variance:
  pattern: variance=
  meaning: the rule for the variances of the noise
standardize:
  pattern: standardize=
  meaning: whether the columns are scaled to variance 1 after they are simulated, or during it
hidden:
  pattern: hidden=|against hidden
  meaning: the probability that two variables share a hidden common cause
measurement_error:
  pattern: measurement_error
  meaning: the variance of noise that is added afterwards, as a share of the column's
heteroscedastic:
  pattern: heteroscedastic
  meaning: how strongly the size of the noise depends on the parents
post_nonlinear:
  pattern: post_nonlinear=|against post_nonlinear
  meaning: the probability that a variable is passed through a further increasing function
unfaithful:
  pattern: unfaithful
  meaning: the probability that an edge cancels a path of two edges
autocorrelation:
  pattern: autocorrelation
  meaning: how much of its previous row each variable keeps
linear_share:
  pattern: linear_share
  meaning: the share of the mechanisms that are linear
levels:
  pattern: levels=|against levels
  meaning: the number of values that each column is rounded to
