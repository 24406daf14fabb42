"""Users' text made inert for each format that we write. HTML is left to Jinja's autoescape."""

import re
import unicodedata

_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a table's row, the line break before would take these as its own.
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


def latex(text: str) -> str:
    """For LaTeX's text mode. A character that pdflatex cannot set appears as its code point."""
    return "".join(
        _LATEX.get(char) or (char if _LATEX_KNOWS.match(char) else f"(U+{ord(char):04X})")
        for char in unicodedata.normalize("NFC", one_line(text))
    )


def markdown(text: str) -> str:
    """For a paragraph or a table's cell. An underscore inside a word is already inert."""
    escaped = re.sub(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def dot(text: str) -> str:
    """A Graphviz string, with its quotation marks."""
    escaped = one_line(text).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"&(?=#?\w+;)", "&amp;", escaped) + '"'


def plot_text(text: str) -> str:
    """For Matplotlib, which reads what lies between two dollar signs as mathematics."""
    return one_line(text).replace("$", r"\$")


def spreadsheet_cell(text: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_spreadsheet_cell(text: str) -> str:
    """Undo ``spreadsheet_cell``."""
    return text[1:] if text.startswith("'") and spreadsheet_cell(text[1:]) == text else text
