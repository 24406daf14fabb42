"""Choose between a parent that is nearly a function of other variables, and those variables."""

from score.estimators.score_gp.flex.regression_score import FittedNode
from score.estimators.score_gp.search import Search

DETERMINED = 1.0  # nats a row that its own parents explain: 86% of a Gaussian's variance


def prefer_sources(search: Search[FittedNode], n: int) -> None:
    """Put a parent's own parents in its place, where that loses less than one edge's penalty.

    A sensor's reading predicts almost as well as what it reads, so the evidence leaves the choice
    to chance, and screening cannot see the one beside the other. Readings are seldom causes.
    """
    explained = [m.evidence - search.evidence.root(m.node).evidence for m in search.models]
    for j in range(search.d):
        proxies = {
            c
            for c in search.models[j].parents
            if explained[c] > DETERMINED * n and not search.known.required[c, j]
        }
        # All at once, and then each alone.
        for out in [proxies, *({c} for c in sorted(proxies))] if proxies else []:
            now = search.models[j]
            sources = {s for c in out for s in search.models[c].parents} - out - {*now.parents}
            allowed = search.known.allowed[[*sources], j].all()
            if not (sources and allowed and out <= {*now.parents}):
                continue
            bar = search.score(now) - search.penalty
            model = search.changed(now, *out, *sources, bar=bar - search.penalty * len(sources))
            if search.score(model) > bar - search.penalty * len(sources):
                while (smaller := search.shrunk(model)) is not model:
                    model = smaller
                if search.score(model) > bar:
                    search.models[j] = model
