"""A baseline under another interpreter, so that its packages need not agree with ours.

Nothing here imports the plug-in: every question goes to ``worker.py`` in a process of its own.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from score.core.contracts import Estimate
from score.core.errors import InputError
from score.plugins.answers import check_estimate
from score.plugins.exits import check_exit
from score.plugins.plugin import REQUIRED, Plugin

if TYPE_CHECKING:
    import numpy as np

    from score.plugins.clock import Clock

WORKER = Path(__file__).with_name("worker.py")
_ANSWER_SECONDS = 300
_PROBE = "import sys; assert sys.version_info >= (3, 8), 'too old'; import numpy; print('ready')"


class Raised(InputError):
    """The plug-in raised an exception of its own. The traceback from there is this one's note."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.add_note(traceback.rstrip())


@dataclass(frozen=True)
class TimedEstimate:
    """The times are those inside ``fit``. The versions are of Python and what it imported."""

    estimate: Estimate
    seconds: float
    cpu_seconds: float
    versions: dict[str, str]


@dataclass(frozen=True)
class ForeignPlugin(Plugin):
    """``module`` is a stand-in with the file's constants. ``run`` takes the place of a call."""

    python: str
    _metadata: dict[str, Any] = field(compare=False, repr=False)
    # Each question starts an interpreter, so the answers are kept.
    _inputs: dict[str, list[str]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def environment(self) -> dict[str, str]:
        """The version of Python and of every distribution that is installed there."""
        return self._metadata["environment"]

    @property
    def description(self) -> str:
        return self._metadata["description"]

    @property
    def is_open_ended(self) -> bool:
        return self._metadata["is_open_ended"]

    def parameters(self) -> dict[str, Any]:
        return {key: next(iter(v), REQUIRED) for key, v in self._metadata["parameters"].items()}

    def options(self) -> dict[str, Any]:
        return {key: next(iter(v), REQUIRED) for key, v in self._metadata["options"].items()}

    def inputs(self, options: Mapping[str, Any]) -> list[Path]:
        if not self._metadata["has_hooks"]:
            return []
        request = _request(self.path, "check", options=dict(options))
        if request not in self._inputs:
            self._inputs[request] = _ask(self.python, request)
        return [Path(path) for path in self._inputs[request]]

    def _check_values(self, options: Mapping[str, Any]) -> None:
        self.inputs(options)  # one question answers both


def load(path: Path, python: str | Path) -> ForeignPlugin:
    """The baseline at ``path``, as the interpreter ``python`` sees it."""
    path, python = path.absolute(), _interpreter(str(python))
    metadata = _ask(python, _request(path, "describe_plugin"))
    module = ModuleType(path.stem)
    vars(module).update(metadata["constants"])
    return ForeignPlugin("baselines", path.stem, path, module, python, metadata)


def run(
    python: str,
    path: Path | str,
    X: np.ndarray,
    *,
    seed: int,
    options: Mapping[str, Any],
    scratch: Path,
    truth: np.ndarray | None = None,
    n_jobs: int | None = None,
    clock: Clock | None = None,
) -> TimedEstimate:
    """Fit once. The ``clock`` starts with ``fit`` itself. Its output goes where ours does."""
    import numpy as np

    path, data = Path(path).absolute(), scratch / "data.npz"
    arrays: dict[str, Any] = {"X": np.ascontiguousarray(X, dtype=np.float64)}
    if truth is not None and path.stem.startswith("oracle"):
        arrays["truth"] = truth
    np.savez(data, **arrays)
    started, pipe = os.pipe()
    arguments = {"data": str(data), "seed": seed, "options": dict(options), "n_jobs": n_jobs}
    command = _command(python, scratch, _request(path, "fit", **arguments))
    with os.fdopen(started, "rb", buffering=0) as signal:
        try:
            process = subprocess.Popen([*command, str(pipe)], pass_fds=[pipe])
        finally:
            os.close(pipe)
        if signal.read(1) and clock is not None:
            clock.set(True)
        status = process.wait()
    if clock is not None:
        clock.set(False)
    reply = _reply(python, scratch, status)
    estimate = check_estimate(Estimate(**reply["estimate"]), X.shape[1], path.stem)
    return TimedEstimate(estimate, reply["seconds"], reply["cpu_seconds"], reply["versions"])


def _interpreter(python: str) -> str:
    """An absolute path that keeps its links: resolved, it would leave the virtual environment."""
    found = shutil.which(str(Path.home() / python[2:]) if python.startswith("~/") else python)
    if found is None:
        ours = re.search(r"\.venv-(lingam|topic)\b", python)
        hint = f"; `make {ours[1]}` builds it" if ours else ""
        if shutil.which(f"{python}/bin/python"):
            hint = f"; did you mean {python.rstrip('/')}/bin/python?"
        raise InputError(f"the interpreter {python!r} is not installed, or is not executable{hint}")
    done = _quietly([found, "-c", _PROBE])
    if done.stdout.split()[-1:] != ["ready"]:
        said = "".join(f" ({line[:200]})" for line in done.stderr.strip().splitlines()[-1:])
        raise InputError(f"{python} must be Python 3.8 or later, with NumPy installed{said}")
    return str(Path(found).absolute())


def _ask(python: str, request: str) -> Any:
    with tempfile.TemporaryDirectory(prefix="score-") as folder:
        done = _quietly(_command(python, Path(folder), request))
        return _reply(python, Path(folder), done.returncode, done.stderr)


def _quietly(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, input="", capture_output=True, errors="replace", timeout=_ANSWER_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{command[0]} gave no answer in {_ANSWER_SECONDS} s") from None
    except OSError as error:
        raise InputError(f"{command[0]} cannot be run: {error.strerror}") from None


def _request(path: Path, action: str, **arguments: Any) -> str:
    try:
        return json.dumps({"path": str(path), "action": action, **arguments})
    except TypeError as error:
        raise InputError(f"an option cannot be passed to another interpreter: {error}") from None


def _command(python: str, folder: Path, request: str) -> list[str]:
    (folder / "request.json").write_text(request)
    (folder / "reply.json").unlink(missing_ok=True)
    return [python, "-u", str(WORKER), str(folder)]


def _reply(python: str, folder: Path, status: int, stderr: str = "") -> Any:
    if status > 0 and stderr.strip():
        raise Raised(f"{python} failed: {stderr.strip().splitlines()[-1][:300]}", stderr)
    check_exit(python, status)
    if not (folder / "reply.json").exists():
        raise InputError(f"{python} ended before the method answered")
    reply = json.loads((folder / "reply.json").read_bytes())
    if reply.get("traceback"):
        raise Raised(reply["error"], reply["traceback"])
    if "error" in reply:
        raise InputError(reply["error"])
    return reply["value"]
