"""Write LaTeX tables. All text is escaped, unless ``typeset`` is called with ``math=True``."""

import re
from collections.abc import Iterable, Sequence

from score.writing import escaping

_MATHEMATICS = re.compile(r"(\$[^$]+\$)")


class Typeset(str):
    """Text that is LaTeX already."""


def typeset(text: str, bold: bool = False, math: bool = False) -> Typeset:
    """With ``math``, what lies between two dollar signs is left as it is."""
    if isinstance(text, Typeset):
        return text
    parts = _MATHEMATICS.split(text) if math else [text]
    parts[::2] = [escaping.latex(part).replace("±", r"$\pm$") for part in parts[::2]]
    return Typeset((r"\textbf{%s}" if bold else "%s") % "".join(parts))


def tabular(
    align: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    groups: Sequence[tuple[str, int]] = (),
    booktabs: bool = False,
) -> str:
    """A tabular, which needs no package unless ``booktabs`` is asked for.

    groups: headings above the headings, each with the number of columns under it.
    """
    top, middle, bottom = (
        (r"\toprule", r"\midrule", r"\bottomrule") if booktabs else [r"\hline"] * 3
    )
    lines = [rf"\begin{{tabular}}{{{align}}}", top]
    if any(text for text, _ in groups):
        spanned, rules, first = [], [], 1
        for text, count in groups:
            spanned.append(Typeset(rf"\multicolumn{{{count}}}{{c}}{{{typeset(text)}}}"))
            if text and booktabs:
                rules.append(rf"\cmidrule(l){{{first}-{first + count - 1}}}")
            first += count
        lines.append(_row(spanned) + "".join(rules))
    lines += [_row(headings), middle, *map(_row, rows), bottom, r"\end{tabular}", ""]
    return "\n".join(lines)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(typeset, cells)) + r" \\"
