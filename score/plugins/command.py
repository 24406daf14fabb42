"""Methods in other languages: a command template, a data file in and an edge list out."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.core.contracts import Estimate
from score.core.errors import InputError, unknown
from score.plugins.exits import check_exit

if TYPE_CHECKING:
    import numpy as np

    from score.plugins.clock import Clock

SUPPLIED = ("data", "output", "seed")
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
        if name not in (*SUPPLIED, *options):
            raise InputError(unknown("placeholder", name, (*SUPPLIED, *options)))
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

    from score.reading.graphs import read_weighted_graph

    names = [f"x{i}" for i in range(X.shape[1])]
    data, output = scratch / "data.csv", scratch / "edges.csv"
    np.savetxt(data, X, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
    values = {**options, "data": str(data), "output": str(output), "seed": seed}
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
    if not output.is_file():
        raise InputError(f"{program} wrote no edge list to {{output}}")

    try:
        graph, weights = read_weighted_graph(output, names)
    except InputError as error:
        print(
            "the edge list begins:", output.read_bytes()[:1000].decode(errors="replace"), sep="\n"
        )
        raise InputError(str(error).replace(str(output), "the edge list")) from None
    if weights is None:
        return Estimate(graph.to_numpy())
    lowest = np.nanmin(weights, initial=1)
    unlisted = 0 if lowest > 0 else 2 * lowest - 1  # below every weight that was given
    note = "negative weights rank lowest; if they are signed effects, give absolute values"
    scores = np.nan_to_num(weights, nan=unlisted)
    return Estimate(graph.to_numpy(), note=note if lowest < 0 else "", scores=scores)


def _fill(argument: str, values: Mapping[str, Any]) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1].startswith("{"):
            return match[1]
        found = values.get(match[1], match[0])
        return found if isinstance(found, str) else json.dumps(found)

    return _PLACEHOLDER.sub(value, argument)
