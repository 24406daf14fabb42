"""Tables, figures and report.html from a study's stored results. Nothing here fits a method."""

from pathlib import Path

from score.bench import results
from score.bench.render import figures, formats, paired, published, report, tables
from score.bench.render.summary import summarise
from score.plugins import catalogue
from score.writing.files import write_file


def render(folder: Path | str) -> list[Path]:
    """Write ``tables/``, ``figures/`` and ``report.html`` beside runs.csv, and list the files."""
    folder = Path(folder)
    study = summarise(results.read(folder))
    comparisons = published.compare(study)
    made = tables.build(study, comparisons, paired.differences(study))
    drawn = figures.draw(study, comparisons)

    files: dict[str, str | bytes] = {}
    for table in made:
        files[f"tables/{table.name}.md"] = formats.markdown(table)
        files[f"tables/{table.name}.tex"] = formats.latex(table)
        files[f"tables/{table.name}.csv"] = formats.spreadsheet(table)
    for picture in drawn:
        files[f"figures/{picture.name}.png"] = picture.png
        files[f"figures/{picture.name}.pdf"] = picture.pdf
    files["report.html"] = report.page(study, made, drawn)

    for name, content in files.items():
        write_file(folder / name, content)
    # What an earlier version of the study called for must not pass for a current result.
    metrics = [*catalogue.names("metrics"), *study.results.metrics]
    for name in _optional_files(metrics) - set(files):
        (folder / name).unlink(missing_ok=True)
    return [folder / name for name in files]


def _optional_files(metrics: list[str]) -> set[str]:
    pictures = [*figures.OPTIONAL, *map(figures.file_stem, metrics)]
    return {
        *(f"tables/{name}.{suffix}" for name in tables.OPTIONAL for suffix in ("md", "tex", "csv")),
        *(f"figures/{name}.{suffix}" for name in pictures for suffix in ("png", "pdf")),
    }
