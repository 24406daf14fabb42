"""Tetrad's knowledge files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import combinations, product

from score.core.errors import InputError
from score.core.limits import composed
from score.core.prior import Prior
from score.reading.edges import check_edges

Pair = tuple[str, str]

# Tetrad's own guide spells requiredirect in both ways.
_HEADING = re.compile(
    r"(?i)(/knowledge|tierstructure)(?:\s.*)?"
    r"|(addtemporal|forbiddirect|required?direct|forbiddengroup|requiredgroup)[\s,]*"
)
_TIER = re.compile(r"(\d{1,9})([*-]*)(?:[\s,](.*))?")
_WORD = re.compile(r'"([^"]*)"|([^\s,]+)')
_WORD_WITH_SPACES = re.compile(r'"([^"]*)"|([^\s,][^,]*)')


@dataclass
class _Tiers:
    """The tiers of one ordering, by number, and each tier's marks."""

    members: dict[int, list[str]] = field(default_factory=dict)
    marks: set[tuple[int, str]] = field(default_factory=set)

    def ordered(self) -> list[list[str]]:
        return [tier for _, tier in sorted(self.members.items()) if tier]

    def marked(self) -> Iterator[tuple[list[str], list[str]]]:
        """What the marks forbid. Tier ``2*`` has no edge within it; ``2-`` causes only tier 3."""
        for level, mark in sorted(self.marks):
            tier = self.members[level]
            if mark == "-":
                yield tier, [v for k, far in self.members.items() if k > level + 1 for v in far]
            elif len(tier) > 1:
                yield tier, tier

    def backwards(self) -> Iterator[tuple[list[str], list[str]]]:
        """Each tier with each earlier one."""
        for earlier, later in combinations(self.ordered(), 2):
            for name in sorted({*earlier} & {*later}):
                raise InputError(f"{name!r} is in two tiers of one tierstructure")
            yield later, earlier


def is_knowledge(text: str) -> bool:
    return any(_HEADING.fullmatch(line) for _, line in _statements(text)[:1])


def knowledge(text: str, names: Sequence[str]) -> Prior:
    """The file's knowledge. Wildcards, and dots that stand for spaces, are matched to ``names``.

    A Prior has one list of tiers, so any further ordering becomes the edges that it forbids. As in
    Tetrad, a required edge is an exception to a group, a wildcard or a tier's mark.
    """
    required: list[Pair] = []
    forbidden: list[Pair] = []
    unless_required: list[Pair] = []
    orderings = [_Tiers()]
    section, word, tiers = "", _WORD, orderings[0]
    causes: list[str] | None = None

    def words(line: str) -> list[str]:
        return [quoted or plain.strip() for quoted, plain in word.findall(line)]

    for number, line in _statements(text):
        if heading := _HEADING.fullmatch(line):
            if causes:
                break
            section = (heading[1] or heading[2]).lower()
            if section == "/knowledge" and "comma" in line.lower():
                word = _WORD_WITH_SPACES
            elif section == "tierstructure":
                orderings.append(_Tiers())
            tiers = orderings[-1 if section == "tierstructure" else 0]
        elif section in ("addtemporal", "tierstructure") and (tier := _TIER.fullmatch(line)):
            tiers.members.setdefault(int(tier[1]), []).extend(_meant(words(tier[3] or ""), names))
            tiers.marks |= {(int(tier[1]), mark) for mark in tier[2]}
        elif section.endswith("direct") and len(ends := words(line)) == 2:
            left, right = (_meant([end], names) for end in ends)
            ruled_out = forbidden if len(left) == len(right) == 1 else unless_required
            _add(ruled_out if section == "forbiddirect" else required, left, right)
        elif section.endswith("group"):  # a line of causes, then a line of effects
            group = _meant(words(line), names)
            _add(required if section == "requiredgroup" else unless_required, causes or [], group)
            causes = None if causes else group
        else:
            raise InputError(
                f"line {number} ({line[:40]!r}) is neither a tier under addtemporal or "
                "tierstructure, such as '1 a b', nor two names under forbiddirect or requiredirect"
            )
    if causes:
        raise InputError(f"the last group under {section} has causes but no line of effects")

    used = [ordering for ordering in orderings if ordering.ordered()]
    main = used[0] if len(used) == 1 else orderings[0]
    for ordering in used:
        for left, right in ordering.marked():
            _add(unless_required, left, right)
        for left, right in ordering.backwards() if ordering is not main else ():
            _add(forbidden, left, right)
    exceptions = set(required)
    forbidden += [pair for pair in unless_required if pair not in exceptions]
    return Prior(required, forbidden, main.ordered())


def _add(pairs: list[Pair], causes: list[str], effects: list[str]) -> None:
    check_edges(len(pairs) + len(causes) * len(effects))
    pairs += [(a, b) for a, b in product(causes, effects) if a != b or causes == effects == [a]]


def _meant(words: list[str], names: Sequence[str]) -> list[str]:
    def matches(word: str) -> list[str]:
        if word in names or not {"*", "."} & {*word}:
            return [word]
        pattern = composed(word).replace("[", "[[]").replace(".", "[. ]")
        return [name for name in names if fnmatchcase(composed(name), pattern)] or [word]

    return list(dict.fromkeys(name for word in words for name in matches(word)))


def _statements(text: str) -> list[tuple[int, str]]:
    """Each line that is neither blank nor a comment, with its number."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(k, line) for k, line in lines if line.strip(", ") and not line.startswith(("//", "#"))]
