"""A runs.csv that pandas, R or a spreadsheet saved again gives the same results."""

import csv
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from invented import study, with_graphs

from score import InputError
from score.plugins.code import Code
from score.results import folder

OPTIONS = [
    {"n": 100_000, "share": 0.5, "scaled": True, "tag": "007", "top-k": 1.0},
    {"n": 100_000, "share": 1 / 3, "scaled": False, "tag": "1e5"},
    {"share": 1e-05, "sizes": [0.5, 2], "town": "Orléans; Δ", "rule": "None"},
]
ORDINARY = [{"n": 100_000, "share": 0.5, "scaled": True}, {"share": 1e-05, "scaled": False}]


def write(path, scenarios, labels=("a", "bé"), seeds=None):
    """One fit fails. The commit and the code's digest are as near to numbers as they can be."""
    seeds = seeds or [[0, 1]] * len(scenarios)
    groups = [with_graphs(own, labels, **o) for o, own in zip(scenarios, seeds, strict=True)]
    codes = (Code(str(k)).digest for k in range(10_000))
    code = next(digest for digest in codes if digest[1:].isdecimal())
    for data in (data for group in groups for data in group):
        for label, fit in data.fits.items():
            origin = {**fit.origin, "commit": "178480253596" + "0" * 28}
            data.fits[label] = replace(fit, origin=origin, code=code, cpu_seconds=0.25)
    fits = groups[0][0].fits
    failed = {"values": {}, "edges": None, "order": None, "scores": None, "seconds": None}
    fits[labels[0]] = replace(fits[labels[0]], status="error", note='no; "é", 1,5', **failed)
    entries = [
        {"generator": "toy", "options": group[0].options, "seeds": own}
        for group, own in zip(groups, seeds, strict=True)
    ]
    folder.write(path, study(*groups, scenarios=entries, methods=[{"label": x} for x in labels]))
    return path / "runs.csv"


def facts(path):
    """All that is read, for each fit."""
    found = []
    for data in folder.read(path).data_sets:
        for label, fit in data.fits.items():
            found.append(
                {
                    **{"key": repr(sorted(data.scenario[1])), "seed": data.seed, "label": label},
                    **{"weight": data.weight, "truth": str(data.truth), "edges": str(fit.edges)},
                    **{name: getattr(fit, name) for name in ("status", "note", "log", "code")},
                    **{"seconds": fit.seconds, "cpu": fit.cpu_seconds, "machine": fit.machine},
                    **data.shared,
                    **fit.values,
                }
            )
    return found


def by_pandas(**options):
    return lambda path: pd.read_csv(path).to_csv(path, **options)


def by_pandas_twice(path):
    for _ in range(2):
        pd.read_csv(path).to_csv(path)


def by_r(program):
    def save(path):
        if not shutil.which("Rscript"):
            pytest.skip("needs R")
        subprocess.run(
            ["Rscript", "-e", f"f <- 'runs.csv'; {program}"], cwd=path.parent, check=True
        )

    return save


def by_excel(separator=",", decimal=".", encoding="utf-8-sig", digits=15):
    """Excel's changes, cell by cell. It may also add an empty column and an empty row."""

    def respelt(cell):
        if re.fullmatch(r"[\d.]+(e-?\d+)?", cell):
            return f"{float(cell):.{digits if float(cell) < 1e11 else 6}G}".replace(".", decimal)
        return cell.upper() if cell in ("true", "false") else cell

    def save(path):
        with path.open(encoding="utf-8", newline="") as file:
            rows = [[*map(respelt, row), ""] for row in csv.reader(file)]
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([*rows, [""] * len(rows[0])])

    return save


SAVERS = {
    "pandas": by_pandas(),
    "pandas twice": by_pandas_twice,
    "pandas, all quoted": by_pandas(quoting=csv.QUOTE_ALL, index=False),
    "pandas for Europe": by_pandas(sep=";", decimal=","),
    "NA and no quotes, as readr": by_pandas(na_rep="NA", index=False),
    "write.csv": by_r("write.csv(read.csv(f), f)"),
    "write.csv with no row names": by_r("write.csv(read.csv(f), f, row.names = FALSE)"),
    "write.csv2 twice": by_r("write.csv2(read.csv(f), f); write.csv2(read.csv2(f), f)"),
    "Excel": by_excel(),
    "Excel for Europe": by_excel(";", ",", "cp1252", digits=9),
    "Excel in Switzerland": by_excel(";"),
    "Excel's Unicode text": by_excel("\t", ",", "utf-16"),
    "quoted decimal commas": by_excel(",", ",", "utf-8"),
}


def check_unchanged(path, save):
    before, raw = facts(path.parent), path.read_bytes()
    save(path)
    assert path.read_bytes() != raw
    for now, then in zip(facts(path.parent), before, strict=True):
        numbers = {k: pytest.approx(v, rel=1e-8) for k, v in then.items() if isinstance(v, float)}
        assert now == then | numbers


@pytest.mark.parametrize("save", [*SAVERS.values(), by_pandas(index=False)], ids=[*SAVERS, "plain"])
def test_a_folder_gives_the_same_results(tmp_path, save):
    check_unchanged(write(tmp_path, OPTIONS), save)


@pytest.mark.parametrize("saver", SAVERS)
def test_runs_csv_alone_gives_the_same_results(tmp_path, saver):
    path = write(tmp_path, ORDINARY)
    for name in ("study.json", "graphs.parquet"):
        (tmp_path / name).unlink()
    check_unchanged(path, SAVERS[saver])
    commits = {fit.origin.get("commit") for fit in folder.read(tmp_path).fits}
    assert commits <= {"178480253596", None}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("saver", ["pandas", "write.csv", "Excel for Europe"])
def test_older_formats_give_the_same_results(tmp_path, version, saver):
    frozen = Path(__file__).parents[1] / "data" / f"results_v{version}"
    shutil.copytree(frozen, tmp_path, dirs_exist_ok=True)
    check_unchanged(tmp_path / "runs.csv", SAVERS[saver])


def test_labels_that_look_like_numbers_are_restored(tmp_path):
    check_unchanged(write(tmp_path, ORDINARY, labels=("0.10", "2")), by_pandas())


def test_the_seed_tells_apart_scenarios_that_became_alike(tmp_path):
    path = write(tmp_path, [{"tag": "007"}, {"tag": 7}], seeds=[[0, 1], [2]])
    check_unchanged(path, by_pandas())


def test_our_own_file_keeps_text_that_other_programs_would_change(tmp_path):
    options = {"a": "TRUE", "b": "NA", "c": "1,5", "X": "1e+05", "when": "02-Jan"}
    folder.write(tmp_path, study(with_graphs(**options)))
    (tmp_path / "graphs.parquet").unlink()
    assert folder.read(tmp_path).data_sets[0].options == {"d": 4, **options}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1-2", "02-Jan", "line 2: span is '02-Jan', which looks like a date"),
        (";0,25;", ";3.165.311;", "line 2: r2_sortability is '3.165.311'.*spreadsheet"),
        (";90;", ";1.234;", "'1.234' on line 2 and .*may separate thousands"),
        (";1;a;", ";1,23457E+11;a;", "line 4: the seed .* has lost digits"),
    ],
)
def test_a_cell_that_a_spreadsheet_ruined_is_named(tmp_path, old, new, message):
    path = write(tmp_path, [{"span": "1-2"}])
    by_excel(";", ",")(path)
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))
    with pytest.raises(InputError, match=message):
        folder.read(tmp_path)


@pytest.mark.parametrize(
    ("scenarios", "labels", "message"),
    [
        ([{"tag": "007"}, {"tag": "07"}], "ab", "tag is '7', which may be '007' or '07'"),
        ([{"tag": "007"}, {"tag": 7}], "ab", "repeats an earlier scenario.*spreadsheet"),
        ([{}], "αβ", r"the method '\?' may be 'α' or 'β'"),
    ],
)
def test_cells_that_became_alike_are_refused(tmp_path, scenarios, labels, message):
    by_excel(encoding="cp1252")(write(tmp_path, scenarios, labels))
    with pytest.raises(InputError, match=message):
        folder.read(tmp_path)


def test_a_note_with_colour_codes_is_read_as_it_was_written(tmp_path):
    runs = write(tmp_path, [{}])
    red = "\x1b[31mno\x1b[0m" * 20
    runs.write_bytes(runs.read_bytes().replace(b"no;", red.encode()))
    assert [fact["note"] for fact in facts(tmp_path)][0] == f'{red} "é", 1,5'
