"""Methods in other languages: a command template, a data file in and an edge list out."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.core.contracts import Estimate
from score.core.errors import InputError, unknown
from score.plugins.exits import check_exit

if TYPE_CHECKING:
    import numpy as np

    from score.plugins.clock import Clock

SUPPLIED = ("data", "output", "seed")
#: Further files that a command may ask to write. An option of the same name comes first.
_OPTIONAL = ("confounded", "settled")
SCRIPT_ENDINGS = {".r", ".py", ".sh", ".jl", ".m", ".js", ".pl", ".rb", ".jar", ".java"}
# Only a word in braces is special, so that inline code keeps its own. {{word}} gives {word}.
_PLACEHOLDER = re.compile(r"\{(\{[A-Za-z_]\w*\}|[A-Za-z_]\w*)\}")


def parse(template: Any, options: Mapping[str, Any]) -> list[str]:
    """Check a study's ``command``, and return it as a list of arguments."""
    if isinstance(template, str):
        try:
            template = shlex.split(template)
        except ValueError as error:
            raise InputError(f"the command cannot be split into arguments: {error}") from None
    if not isinstance(template, list) or not template:
        raise InputError('expected a list such as [Rscript, mine.R, "{data}", "{output}"]')
    for argument in template:
        if type(argument) not in (str, int, float) or "\0" in str(argument):
            raise InputError(f'{argument!r} is not text; quote it, as in "{{data}}"')
    arguments = [str(argument) for argument in template]
    for name in SUPPLIED:
        if name in options:
            raise InputError(f"{{{name}}} is filled in by score, and cannot be an option")
    for name in placeholders(arguments):
        if name not in (known := (*SUPPLIED, *_OPTIONAL, *options)):
            raise InputError(unknown("placeholder", name, known))
    if "data" not in placeholders(arguments):
        raise InputError("the command needs {data}, the path of the data file")
    program = _fill(arguments[0], options)
    if not shutil.which(program):
        raise InputError(f"the program {program!r} is not installed, or is not executable")
    return arguments


def placeholders(template: list[str]) -> list[str]:
    found = (name for argument in template for name in _PLACEHOLDER.findall(argument))
    return [name for name in dict.fromkeys(found) if not name.startswith("{")]


def scripts(template: list[str], options: Mapping[str, Any]) -> list[Path]:
    """The code that a command names. Other files are left out, since it may write to them."""
    program, *arguments = (_fill(argument, options) for argument in template)
    found = [Path(program)] if "/" in program else []
    for position, argument in enumerate(arguments):
        name = argument.partition("=")[2] if argument.startswith("-") else argument
        if len(name) > 1000 or any(len(part.encode()) > 255 for part in name.split("/")):
            continue  # inline code, too long for the file system to look up
        path = Path(name)
        is_script = path.suffix.lower() in SCRIPT_ENDINGS
        if path.is_file() and (is_script or position == 0):
            found.append(path)
        elif is_script and position == 0 and not argument.startswith("-"):
            raise InputError(f"there is no script {name} in the working directory")
    return found


def run(
    template: list[str],
    X: np.ndarray,
    *,
    seed: int,
    options: Mapping[str, Any],
    scratch: Path,
    clock: Clock,
) -> Estimate:
    """Run the command on ``X``. Only the command itself is on the ``clock``."""
    import numpy as np

    names = [f"x{i}" for i in range(X.shape[1])]
    data, output = scratch / "data.csv", scratch / "edges.csv"
    np.savetxt(data, X, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
    asked = [name for name in _OPTIONAL if name in placeholders(template) and name not in options]
    files = {"output": output, **{name: scratch / f"{name}.csv" for name in asked}}
    values = {**options, "data": str(data), "seed": seed, **{k: str(f) for k, f in files.items()}}
    arguments = [_fill(argument, values) for argument in template]
    prints_edges = "output" not in placeholders(template)
    print("running", shlex.join(arguments), flush=True)
    clock.set(True)
    done = subprocess.run(arguments, stdout=subprocess.PIPE if prints_edges else None)
    clock.set(False)
    program = Path(arguments[0]).name
    check_exit(program, done.returncode)
    if prints_edges:
        output.write_bytes(done.stdout)
    for name in (name for name, file in files.items() if not file.is_file()):
        raise InputError(f"{program} wrote no edge list to {{{name}}}")

    graph, weights = _read(output, names, "the edge list")
    more = {name: _read(files[name], names, f"the list in {{{name}}}")[0] for name in asked}
    pairs = more.get("confounded")
    found = Estimate(
        graph, confounded=None if pairs is None else pairs | pairs.T, settled=more.get("settled")
    )
    if weights is None:
        return found
    lowest = np.nanmin(weights, initial=1)
    unlisted = 0 if lowest > 0 else 2 * lowest - 1  # below every weight that was given
    note = "negative weights rank lowest; if they are signed effects, give absolute values"
    scores = np.nan_to_num(weights, nan=unlisted)
    return replace(found, note=note if lowest < 0 else "", scores=scores)


def _read(path: Path, names: list[str], what: str) -> tuple[np.ndarray, np.ndarray | None]:
    """The graph (d, d) in a file that the command wrote, and its weights if it has any."""
    from score.reading.graphs import read_weighted_graph

    try:
        graph, weights = read_weighted_graph(path, names)
    except InputError as error:
        print(f"{what} begins:", path.read_bytes()[:1000].decode(errors="replace"), sep="\n")
        raise InputError(str(error).replace(str(path), what)) from None
    return graph.to_numpy(), weights


def _fill(argument: str, values: Mapping[str, Any]) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1].startswith("{"):
            return match[1]
        found = values.get(match[1], match[0])
        return found if isinstance(found, str) else json.dumps(found)

    return _PLACEHOLDER.sub(value, argument)
