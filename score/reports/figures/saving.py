"""The style that figures are drawn in, and their files: the same results give the same bytes."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from score.core.errors import InputError, unknown

_STYLE = {
    "font.size": 8,
    "axes.titlesize": "medium",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    **{f"{axis}tick.major.{key}": 2.5 for axis in "xy" for key in ("size", "pad")},
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.hashsalt": "score",
}
# Cropping would change the width, a layout engine has nothing to place, and TeX would run labels.
_FIXED = {
    "text.usetex": False,
    "text.parse_math": True,
    "savefig.bbox": None,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
    "svg": dict.fromkeys(("Date", "Creator")),
    "png": {"Software": None},
}
_PIXELS = 1200  # A report's PNG files are this wide.
_TALLEST = 30_000  # Matplotlib refuses an image of twice as many pixels.


@dataclass(frozen=True)
class Picture:
    """A figure of the report, which holds it as ``svg``.

    command: the options of ``score plot`` that make it, if that can.
    """

    name: str
    title: str
    caption: str
    inches: float
    png: bytes = field(repr=False)
    pdf: bytes = field(repr=False)
    svg: str = field(repr=False)
    command: tuple[str, ...] = ()

    @property
    def paths(self) -> list[str]:
        return [f"figures/{self.name}.{suffix}" for suffix in ("png", "pdf")]

    def contents(self) -> list[str | bytes]:
        return [self.png, self.pdf]


@contextmanager
def styled(style: str | Path | None = None) -> Iterator[None]:
    """Ours, with a user's Matplotlib style on top: a file, or the name of one that it ships."""
    if style is not None and not (Path(style).is_file() or style in matplotlib.style.available):
        if Path(style).suffix:
            raise InputError(f"there is no style file {style}")
        raise InputError(unknown("style", style, matplotlib.style.available))
    styles: list[Any] = ["default", _STYLE, *([] if style is None else [str(style)]), _FIXED]
    with matplotlib.rc_context(), warnings.catch_warnings():
        try:
            matplotlib.style.use(styles)
        except UnicodeDecodeError:
            raise InputError(f"{style} is not a Matplotlib style file in UTF-8") from None
        # For the arrows and the signs that a style's font lacks.
        matplotlib.rcParams["font.family"] = [*matplotlib.rcParams["font.family"], "DejaVu Sans"]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def file_format(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in _METADATA:
        raise InputError(f"cannot write {path}: a figure's name ends in .pdf, .svg or .png")
    return suffix


def content(figure: Figure, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=format, metadata=_METADATA[format], **options)
    return file.getvalue()


def picture(figure: Figure, name: str, title: str, caption: str, *command: str) -> Picture:
    width, height = figure.get_size_inches()
    dpi = round(min(max(110, _PIXELS / width), _TALLEST / height))
    raw, png = content(figure, "png", dpi=dpi, pil_kwargs={"compress_level": 0}), io.BytesIO()
    image = _with_palette(Image.open(io.BytesIO(raw)).convert("RGB"))
    image.save(png, format="png", optimize=bool(height < 30))  # A very tall one would take seconds.
    files = png.getvalue(), content(figure, "pdf"), _inline(figure)
    return Picture(name, title, caption, width, *files, command)


def _inline(figure: Figure) -> str:
    """SVG for a page. What belongs to a method or a scenario has its key as ``data-keys``."""
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        svg = content(figure, "svg").decode()
    box, body = re.findall(r'viewBox="([^"]*)".*?</defs>(.*)', svg, re.DOTALL)[0]

    def shortened(element: re.Match[str]) -> str:
        text = re.sub(r'^<g id="([ms][0-9a-f]{7})"', r'<g data-keys="\1"', element[0])
        text = " ".join(re.sub(r'^<g id="[^"]*"', "<g", text).split())
        # A hundredth of a point is precise enough, except in a factor of scale.
        return text if "scale(" in text else re.sub(r"(\.\d\d)\d+", r"\1", text)

    body = re.sub(r">\s*\n\s*<", "><", re.sub(r"<[^>]*>", shortened, body)).strip()
    return f'<svg class="plot" role="img" viewBox="{box}">{body}'


def _with_palette(image: Image.Image) -> Image.Image:
    """A third of the size as a file, which counts where results are committed."""
    reduced = image.quantize(64, Image.Quantize.MAXCOVERAGE)
    # That rule keeps the rarest marker's hue, but tints large areas: give those their own colours.
    before, after = (i.resize((100, 100), Image.Resampling.NEAREST) for i in (image, reduced))
    colours = map(tuple, np.asarray(before).reshape(-1, 3))
    counts = Counter(zip(after.tobytes(), colours, strict=True))
    palette = np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)
    for (index, colour), count in reversed(counts.most_common()):
        if count >= 100:
            palette[index] = colour
    reduced.putpalette(palette.tobytes())
    return reduced
