"""Escape users' text for each format that we write. HTML is left to Jinja's autoescape."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a table's row, LaTeX would read these as arguments of the preceding \\.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    "→": r"\ensuremath{\rightarrow}",
    "≤": r"\ensuremath{\leq}",
    "≥": r"\ensuremath{\geq}",
    "−": r"\ensuremath{-}",
    **{
        char: rf"\ensuremath{{\{name}}}"
        for char, name in zip(
            "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
            re.findall(
                r"\w+",
                "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho "
                "sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi "
                "Omega",
            ),
            strict=True,
        )
    },
}
# Letters and signs that pdflatex sets with no package loaded.
_LATEX_KNOWS = re.compile(r"[ -~¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”…€]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|-")


def one_line(text: str) -> str:
    """Line breaks and other control characters as spaces."""
    return _CONTROL.sub(" ", text)


def distinct_labels(names: Iterable[str], shorten: Callable[[str], str] = str) -> dict[str, str]:
    """Each name on one line, and different from all others even where only white space differs.

    Names that would look alike have their hidden characters spelt out, and failing that a number.
    """

    def shown(text: str) -> str:
        return shorten(" ".join(unicodedata.normalize("NFC", one_line(text)).split()))

    def spelt(name: str) -> str:
        hidden = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)
        return re.sub("^ | $|(?<= ) ", r"\\x20", hidden)

    labels = {name: shown(name) for name in names}
    uses = Counter(labels.values())
    labels |= {name: shown(spelt(name)) for name, label in labels.items() if uses[label] > 1}
    uses, taken = Counter(labels.values()), set(labels.values())
    for name in sorted(name for name, label in labels.items() if uses[label] > 1):
        numbered = (f"{labels[name]} ({k})" for k in range(1, len(taken) + 2))
        labels[name] = next(label for label in numbered if label not in taken)
        taken.add(labels[name])
    return labels


def latex(text: str) -> str:
    """For LaTeX's text mode. A character that pdflatex cannot set appears as its code point."""
    return "".join(
        _LATEX.get(char) or (char if _LATEX_KNOWS.match(char) else f"(U+{ord(char):04X})")
        for char in unicodedata.normalize("NFC", one_line(text))
    )


def markdown(text: str) -> str:
    """For a paragraph or a table's cell. An underscore inside a word needs no escape."""
    escaped = re.sub(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def dot(text: str) -> str:
    """A Graphviz string on one line, with its quotation marks. No two texts give the same one."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    escaped = re.sub(r"&(?=#?\w+;)", "&amp;", escaped)
    return '"' + _CONTROL.sub(lambda found: f"&#{ord(found[0])};", escaped) + '"'


def plot_text(text: str) -> str:
    """For Matplotlib, which reads what lies between two dollar signs as mathematics."""
    return one_line(text).replace("$", r"\$")


def spreadsheet_cell(text: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_spreadsheet_cell(text: str) -> str:
    """Undo ``spreadsheet_cell``."""
    return text[1:] if text.startswith("'") and spreadsheet_cell(text[1:]) == text else text
