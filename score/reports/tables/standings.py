"""Tables of the rankings, and of the tests between two methods."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from score.reports import head_to_head
from score.reports.formats import Cell, Column, Table
from score.reports.head_to_head import AHEAD, BEHIND, Contest
from score.reports.ranking import FAILURE_RULE, Ranking, rankings
from score.reports.significance import LEVEL
from score.reports.summary import Metric, Summary
from score.reports.tables import cells

_SUBJECTS = 3  # Of a user's methods, so many of the best are set against all others.


def every_ranking(summary: Summary) -> Iterator[Ranking]:
    """By each metric of ``ranked_by``. Cause-effect pairs are ranked by their direction alone."""
    graphs = replace(summary, scenarios=[s for s in summary.scenarios if not s.is_pairs])
    for metric in summary.ranked_by:
        yield from rankings(graphs if metric else summary, metric)


def leaders(summary: Summary) -> Iterator[Table]:
    """The first three of each family, if the study has families."""
    rows, records = [], []
    for ranking in rankings(summary) if summary.metrics else ():
        if ranking.is_main and ranking.family:
            best = lines(ranking, summary.cost)[:3]
            texts = [f"{record['display']} ({record['mean_rank']:.1f})" for _, record in best]
            sizes = len(ranking.scenarios), len({s.source for s in ranking.scenarios})
            counts = map(str, (*sizes, len(ranking.methods)))
            row = ranking.family.capitalize(), *counts, *texts, *[""] * (3 - len(best))
            rows.append([*map(Cell, row)])
            records += [record for _, record in best]
    if rows:
        labels = "Family", "Scenarios", "Sources", "Methods", "First", "Second", "Third"
        note = "Mean ranks stand in brackets. The table of the rankings says what was tested."
        columns = [*map(Column, labels)]
        yield Table("leaders", "Who leads in each family", note, columns, {"": rows}, records)


def ranks(summary: Summary) -> Iterator[Table]:
    sections, records = {}, []
    for ranking in every_ranking(summary):
        heading = f"{ranking.label} over {ranking.scope}. {ranking.verdict}"
        if heading in sections or len(ranking.scenarios) < min(5, len(summary.scenarios)):
            heading += f" ({'; '.join(scenario.label for scenario in ranking.scenarios)})"
        found = lines(ranking, summary.cost)
        sections[heading] = [row for row, _ in found]
        records += [record for _, record in found]
    if sections:
        note = (
            "In each scenario the methods are ranked by their mean, and only against those that "
            "ran there too. Oracles stay out. The time is the mean for a fit. p is from Wilcoxon's "
            "test over the scenarios, where those that share graphs or a public source count once. "
            "It has Holm's correction for all pairs, and is bold if both it and Friedman's are "
            f"under {LEVEL}. A failure is a fit that raised, timed out or gave no value. "
        )
        labels = "Method", "Mean rank", "Best in", summary.cost.label, "Failures"
        columns = [*map(Column, (*labels, "p against the first"))]
        title = summary.titled("Ranking")
        yield Table("ranking", title, note + FAILURE_RULE, columns, sections, records)


def lines(ranking: Ranking, time: Metric) -> list[tuple[list[Cell], dict[str, Any]]]:
    """For each method, its row in the table of the rankings and its record in the CSV file."""
    wins = (ranking.ranks == ranking.ranks.min(axis=1, keepdims=True)).sum(axis=0).tolist()
    found = []
    for i, method in enumerate(ranking.methods):
        rank, (cost, machines) = float(ranking.mean_ranks[i]), ranking.cost(method, time)
        p = float(ranking.pairs[0, i]) if i and ranking.friedman is not None else None
        failures, fits = int(ranking.failures[:, i].sum()), int(ranking.fits[:, i].sum())
        seconds = "n/a" if cost is None else time.text(cost) + f" [{machines}]" * bool(machines)
        texts = f"{rank:.2f}", str(wins[i]), seconds, f"{failures}/{fits}"
        test = Cell("" if p is None else f"{p:.2g}", bool(ranking.differ[0, i]))
        record = {"metric": ranking.label, "scenarios": ranking.scope, "method": method.label}
        numbers = {"display": method.display, "mean_rank": rank, "best_in": wins[i]}
        numbers |= {"friedman_p": ranking.friedman, "p_against_first": p}
        numbers |= {"failures": failures, "fits": fits, time.name: cost}
        numbers |= {"place": ranking.places[i], "family": ranking.family, "main": ranking.is_main}
        found.append(([cells.name(method), *map(Cell, texts), test], record | numbers))
    return found


def contests(summary: Summary) -> list[Contest]:
    """For each source of each family's main ranking."""
    main = [r for r in rankings(summary) if r.is_main] if summary.metrics else []
    return [contest for r in main for contest in head_to_head.contests(r, summary.own)]


def subjects(contest: Contest) -> list[int]:
    """The places of the user's best methods, or else of the leader."""
    return sorted(contest.own)[:_SUBJECTS] or [0]


def against_each(summary: Summary) -> Iterator[Table]:
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for contest in contests(summary):
        methods = contest.ranking.methods
        for i in subjects(contest):
            heading = f"{methods[i].display}, by {contest.ranking.label} on {contest.scope}"
            for j in (j for j in range(len(methods)) if j != i):
                x = contest.outcome(i, j)
                texts = *map(str, (x.wins, x.ties, x.losses)), "" if x.p is None else f"{x.p:.2g}"
                verdict = Cell(x.verdict, x.verdict in (AHEAD, BEHIND))
                row = [cells.name(methods[j]), *map(Cell, texts), verdict]
                sections.setdefault(heading, []).append(row)
                records.append(
                    {"family": contest.ranking.family, "source": contest.source}
                    | {"metric": contest.ranking.metric.name, "method": methods[i].label}
                    | {"against": methods[j].label, **vars(x)}
                )
    if sections:
        note = (
            "Each row sets the method in its heading against another, on the same data. Data sets "
            "that share a true graph count once, unless the source has only one graph. p is from "
            "Wilcoxon's test with Holm's correction, and a method with a failure wins no test. A "
            "verdict speaks of these scenarios alone, and not of other kinds of data."
        )
        columns = [*map(Column, ("Against", "Wins", "Ties", "Losses", "p", "Verdict"))]
        yield Table("head_to_head", "Head to head", note, columns, sections, records)
