"""A method's colour and marker, which follow from its label and so are the same in every study."""

import zlib
from collections.abc import Iterable
from typing import Any

from matplotlib import colormaps
from matplotlib.colors import to_hex

from score.reports.summary import Method

_MARKERS = "os^vDX<*Phd>p"
# Okabe and Ito's palette, less its faint yellow. There are 7 and 13, so 91 in a row all differ.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
# A name's position fixes its style, so add new ones at the end.
_SHIPPED = (
    *("score", "cam", "grandag", "varsort", "score_gp", "das", "empty"),
    *("pc", "ges", "r2sort", "nogam", "score_sort", "score_flex", "random_order"),
    *("boss", "flop", "direct_lingam", "dagma", "notears", "resit", "oracle_order"),
    *("grasp", "fci", "gcastle_grandag", "cdt", "random_graph"),
    *("caps", "cam_uv", "topic", "pc_rcit", "notears_mlp"),
)
# Other methods never take a shipped one's colour.
_OTHERS = ("#000000", "#882255", "#332288", "#999933", "#AA4499", "#8C510A", "#E7298A", "#01665E")


def styles(methods: Iterable[Method]) -> dict[str, dict[str, Any]]:
    """Keywords for ``plot``, by label. Of two labels that hash alike, the later moves on."""
    found, taken = {}, set()
    others = len(_OTHERS) * len(_MARKERS)
    for method in sorted(methods, key=lambda method: method.label):
        if method.label in _SHIPPED:
            i = _SHIPPED.index(method.label)
            colour = _COLOURS[i % len(_COLOURS)]
        else:
            i = zlib.crc32(method.label.encode()) % others
            while i in taken:
                i += 1
            taken.add(i)
            spare = to_hex(colormaps["turbo"](i * 0.618 % 1))
            colour = _OTHERS[i % len(_OTHERS)] if i < others else spare
        marker = _MARKERS[i % len(_MARKERS)]
        size = 7 if marker == "*" else 4.5
        found[method.label] = {"color": colour, "marker": marker, "ms": size, "gid": method.key}
    return found
