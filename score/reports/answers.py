"""The first screen of a report, which answers the question that its reader came with."""

from collections import Counter
from dataclasses import dataclass, field

from score.core.errors import listing
from score.reports import published
from score.reports.formats import Cell
from score.reports.head_to_head import AHEAD, BEHIND, TOO_FEW, UNCLEAR, Contest
from score.reports.independence import grouped
from score.reports.naming import counted
from score.reports.ranking import Ranking, rankings
from score.reports.summary import Method, Summary
from score.reports.tables import cells, paper, standings

_NAMED = 6  # A sentence names at most so many methods, and counts any more.
_DISAGREEING = 8  # The first screen lists at most so many cells.


@dataclass(frozen=True)
class Card:
    """A small table with its heading. Of its rows, only those ``shown`` are seen at first."""

    heading: str
    columns: list[str]
    rows: list[list[Cell]]
    shown: set[int]
    above: str = ""
    below: list[str] = field(default_factory=list)
    scenarios: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    """``files`` names the tables that hold all of it."""

    headline: str
    cards: list[Card]
    files: list[str]

    @property
    def texts(self) -> list[str]:
        found = [self.headline]
        for card in self.cards:
            found += [card.heading, card.above, *card.columns, *card.below]
            found += [cell.text for row in card.rows for cell in row]
        return found


def answer(summary: Summary, contests: list[Contest]) -> Answer:
    comparisons = published.compare(summary)
    simulated = [c for c in comparisons if not c.scenario.is_recorded]
    if simulated and not summary.own and paper.has_its_methods(summary):
        return _reproduction(summary, comparisons)
    main = [r for r in rankings(summary) if r.is_main] if summary.metrics else []
    if not main:
        return _means(summary)
    # If the user's methods ran on only some families, the others are left to the rankings below.
    main = [ranking for ranking in main if {*ranking.methods} & {*summary.own}] or main
    rows = 3 if main[2:] else 8
    cards = [_standing(summary, ranking, contests, rows, main[2:] == []) for ranking in main]
    return Answer(_headline(summary, main[0]), cards, ["ranking", "head_to_head"])


def _headline(summary: Summary, ranking: Ranking) -> str:
    own = [method for method in ranking.methods if method in summary.own]
    i = ranking.methods.index(own[0]) if own else 0
    place = ranking.places[i]
    verb = "shares" if ranking.places.count(place) > 1 else "takes"
    return (
        f"{ranking.methods[i].display} {verb} place {place} of {len(ranking.methods)} by "
        f"{ranking.label}, over {ranking.scope}."
    )


def _standing(
    summary: Summary, ranking: Ranking, contests: list[Contest], first: int, is_roomy: bool
) -> Card:
    lines = standings.lines(ranking, summary.cost)
    own = [i for i, method in enumerate(ranking.methods) if method in summary.own]
    rows = [
        [Cell(f"{ranking.places[i]}. {name.text}", i in own, keys=name.keys), rank, time, failures]
        for i, ((name, rank, _, time, failures, _), _) in enumerate(lines)
    ]
    brief = ranking.why_untested.partition(":")[0] or ranking.verdict
    below = [f"{ranking.verdict if is_roomy else brief}."]
    mine = [c for c in contests if c.ranking.scenarios == ranking.scenarios]
    if is_roomy:
        below += [_verdicts(c, i) for c in mine for i in standings.subjects(c)[:1]]
    elif own:
        below += [_counts(mine, own[0])]
    sources = counted(len({s.source for s in ranking.scenarios}), "source")
    return Card(
        (ranking.family or ranking.scope).capitalize(),
        ["Method", "Mean rank", summary.cost.label, "Failures"],
        rows,
        {*range(first), *own[:3]},
        f"By {ranking.label}"
        + f": {counted(len(ranking.scenarios), 'scenario')}, {sources}" * bool(ranking.family),
        below,
        tuple(scenario.key for scenario in ranking.scenarios),
    )


def _by_verdict(contest: Contest, i: int) -> dict[str, list[Method]]:
    found: dict[str, list[Method]] = {AHEAD: [], BEHIND: [], UNCLEAR: [], TOO_FEW: []}
    for j, method in enumerate(contest.ranking.methods):
        if j != i:
            found[contest.outcome(i, j).verdict].append(method)
    return found


def _verdicts(contest: Contest, i: int) -> str:
    """Such as "On 20 graphs of anm, Ours is clearly behind CAM and SCORE."."""
    found, name = _by_verdict(contest, i), contest.ranking.methods[i].display
    if found[TOO_FEW]:
        return f"{contest.scope.capitalize()}: too few to test {name} against each other method."

    def names(methods: list[Method]) -> str:
        shown = [method.display for method in methods]
        if shown[_NAMED:]:
            shown[_NAMED - 1 :] = [f"{len(shown) - _NAMED + 1} others"]
        return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))

    words = {
        AHEAD: "clearly ahead of",
        BEHIND: "clearly behind",
        UNCLEAR: "not clearly different from",
    }
    parts = [f"{words[key]} {names(found[key])}" for key in words if found[key]]
    return f"On {contest.scope}, {name} is {'; '.join(parts)}."


def _counts(contests: list[Contest], i: int) -> str:
    """The same in brief, for a card among many."""
    parts = []
    for contest in contests:
        found = _by_verdict(contest, i)
        if not found[TOO_FEW]:
            counts = f"clearly ahead of {len(found[AHEAD])} and behind {len(found[BEHIND])}"
            parts.append(f"On {contest.source}, {counts}.")
    return " ".join(parts) or "Too few graphs to test it against each other method."


def _reproduction(summary: Summary, comparisons: list[published.Comparison]) -> Answer:
    agreeing = sum(c.verdict in ("agrees", "equal") for c in comparisons)
    apart = [c for c in comparisons if c.disagrees]
    headline = f"{agreeing} of {counted(len(comparisons), 'cell')} agree with the published ones"
    headline += f" (|z| ≤ {published.AGREEMENT})."
    rest = Counter(c.verdict for c in comparisons if c.verdict not in ("agrees", "equal"))
    for verdict, count in rest.most_common():
        how = f"Ours is {verdict}" if verdict in ("better", "worse") else f"We have {verdict}"
        headline += f" {how} in {count}."
    if not apart:
        return Answer(headline, [], ["comparison"])
    rows = [
        [
            Cell(c.method.display, keys=(c.method.key, c.scenario.key)),
            *map(Cell, (c.scenario.label, c.metric.label, cells.text(c.ours, c.metric))),
            *map(Cell, (c.theirs.printed, "n/a" if c.z is None else f"{c.z:+z.1f}", c.verdict)),
        ]
        for c in apart
    ]
    reasons = [
        f"Why ({listing(dict.fromkeys(c.method.display for c in group))}, "
        f"{counted(len(group), 'cell')}): {published.explanation(group[0])}"
        for group in grouped(apart, published.explanation)
    ]
    columns = ["Method", "Scenario", "Metric", "Ours", "Published", "z", "Ours is"]
    above = f"The first {_DISAGREEING} of {len(apart)}" if apart[_DISAGREEING:] else ""
    card = Card("The cells that disagree", columns, rows, {*range(_DISAGREEING)}, above, reasons)
    return Answer(headline, [card], ["comparison"])


def _means(summary: Summary) -> Answer:
    """With one method, or a metric that has no better side, there is nothing to rank."""
    headline = "There is nothing to rank: that takes two methods with a metric on the same data."
    if not summary.metrics:
        return Answer(headline, [], [])
    rows = [
        [Cell(m.display, keys=(m.key, s.key)), Cell(s.label), Cell(summary.headline(s).label), cell]
        for s in summary.scenarios
        for m, cell in cells.column(s, summary.headline(s), summary.methods_in(s)).items()
    ]
    columns = ["Method", "Scenario", "Metric", "Mean ± sd"]
    return Answer(
        headline, [Card("Means over the seeds", columns, rows, {*range(10)})], ["overview"]
    )
