"""Simulate samples from a random causal graph, as CSV."""

import argparse
import sys
from pathlib import Path

_OPTIONS = ("graph", "d", "n", "noise", "seed", "mechanism", "variance", "standardize")
_FILES = ("data.csv", "truth.csv", "confounded.csv")
_VIOLATIONS = {
    "hidden": ("P", "the probability that a pair of variables has a hidden common cause"),
    "measurement_error": ("G", "add Gaussian noise with G times each column's variance"),
    "heteroscedastic": ("H", "how strongly the noise's scale depends on the parents; try 0.5"),
    "post_nonlinear": ("P", "the probability that a variable is warped after its noise is added"),
    "unfaithful": ("P", "the probability that the two paths of a triangle cancel"),
    "autocorrelation": ("A", "each variable adds A times its own previous row"),
    "linear_share": ("S", "the share of the mechanisms that are linear"),
    "levels": ("K", "round each column to K equally spaced values"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--graph", default="ER1", help="ER or SF, then the edges per variable (default: ER1)")
    add("-d", "--d", type=int, default=10, help="number of variables (default: 10)")
    add("-n", "--n", type=int, default=1000, help="number of rows (default: 1000)")
    add("--noise", help="gauss (default), laplace, gumbel, uniform, exponential or student")
    add("--seed", type=int, default=0, help="the same seed gives the same data (default: 0)")
    add("--mechanism", help="the functions from causes to effect: gp (default), sine, mlp, linear")
    add("--variance", help="the rule for the noise variances: uniform (default), unit or roots")
    add("--standardize", help="when to standardise the columns: none (default), after or during")
    add("--out", type=Path, metavar="DIR", help="write the samples and the truth into DIR")
    add("--force", action="store_true", help="replace those files even if they are your own")
    group = parser.add_argument_group("broken assumptions", "Each is off at 0, the default.")
    for name, (letter, text) in _VIOLATIONS.items():
        flags = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
        kind = int if name == "levels" else float
        group.add_argument(*flags, type=kind, metavar=letter, help=text)


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from score.simulation import simulate
    from score.writing.output_folder import OutputFolder
    from score.writing.tables import edge_list_csv

    out = OutputFolder(args.out, "simulate", args.force) if args.out else None
    # With no manifest, files that look simulated may prove equal to the new ones, which is allowed.
    if out and (out.manifest.exists() or not _looks_simulated(out.path / "data.csv")):
        out.check(_FILES)
    given = {key: vars(args)[key] for key in (*_OPTIONS, *_VIOLATIONS)}
    data = simulate(**{key: value for key, value in given.items() if value is not None})
    samples = data.samples.to_csv(index=False, lineterminator="\n")
    if out is None:
        sys.stdout.write(samples)
        return 0
    names = list(data.samples.columns)
    truth = edge_list_csv(data.adjacency, names)
    pairs = np.argwhere(np.triu(np.asarray(data.confounded)))
    confounded = "from,to\n" + "".join(f"{names[i]},{names[j]}\n" for i, j in pairs)
    out.write(dict(zip(_FILES, (samples, truth, confounded), strict=True)))
    print("Wrote", ", ".join(str(args.out / name) for name in _FILES), file=sys.stderr)
    return 0


def _looks_simulated(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(5) == b"x0,x1"
