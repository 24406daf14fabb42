"""Run the steps in order, and hand the method its samples."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from score.core.checks import REPEATED_ROWS, Samples, inspect_values
from score.core.errors import listing
from score.core.prior import Prior
from score.discovery import table
from score.discovery.preparation.categories import mark_categories
from score.discovery.preparation.codes import mark_codes
from score.discovery.preparation.computed import add_noise, mark_computed
from score.discovery.preparation.constraints import stated_prior, working_prior
from score.discovery.preparation.draft import Draft
from score.discovery.preparation.dummies import merge_dummies
from score.discovery.preparation.fills import mark_fills
from score.discovery.preparation.groups import mark_groups, subtract_means
from score.discovery.preparation.labels import refuse_unusable, review_labels, start_draft
from score.discovery.preparation.repeats import drop_repeats
from score.discovery.preparation.request import Request
from score.discovery.preparation.row_order import canonical_rows
from score.discovery.preparation.series import condition_on_past

# Each step relies on those before it: copies would look like heaps, a code would hide a sum, and
# rows that are sorted by their group would look like a series.
STEPS = (
    drop_repeats,
    review_labels,
    mark_codes,
    mark_fills,
    mark_categories,
    mark_groups,
    merge_dummies,
    mark_computed,
    condition_on_past,
)


@dataclass(frozen=True, eq=False)
class Prepared:
    """What the method is given: ``samples``, whose columns all vary, and the ``prior``.

    variables: the names that the answer has, in the table's order.
    stated: the user's own part of the prior. Only that part can settle a direction.
    """

    samples: Samples
    prior: Prior | None
    stated: Prior
    variables: list[str]
    notes: list[str]
    cautions: list[str]
    draft: Draft


def prepare(frame: pd.DataFrame, request: Request) -> Prepared:
    draft = start_draft(frame, request)
    texts = [name for name, column in draft.columns.items() if column.levels is not None]
    gaps = {name: np.count_nonzero(~column.seen) for name, column in draft.columns.items()}
    if request.keeps_gaps and any(gaps.values()):
        draft.notes.append(
            f"missing values in {listing(f'{name!r} ({k:,})' for name, k in gaps.items() if k)}; "
            "every value that was observed is used; --missing drop drops those rows instead"
        )
    for step in STEPS:
        step(draft)
    refuse_unusable(draft)

    draft.times.clear()
    rows = canonical_rows(draft.columns.values())
    if draft.relations or (request.groups and not request.can.categories):
        draft.keep_rows(rows)
        add_noise(draft)
        if request.groups and not request.can.categories:
            subtract_means(draft)
        rows = np.arange(draft.n)
    names, columns = list(draft.columns), list(draft.columns.values())
    values = np.column_stack([column.values for column in columns])[rows]
    labels = {j: column.levels for j, column in enumerate(columns) if column.levels is not None}
    missing = request.missing if request.keeps_gaps or request.missing == "drop" else "refuse"
    whole, cautions = inspect_values(
        values, names, labels, missing, request.can.categories, draft.auxiliary
    )
    if request.can.categories and not request.skips("repeats"):  # those left are by chance
        cautions = [text for text in cautions if not text.startswith(REPEATED_ROWS)]
    samples, moved = table.prepare_columns(whole, request.standardize)
    samples = replace(samples, affected_columns=samples.affected_columns | draft.cautions)

    shown = {member for factor in draft.factors.values() for member in factor.members}
    shown |= {*names} - {*draft.auxiliary}
    return Prepared(
        samples,
        working_prior(draft, samples.names),
        stated_prior(draft, samples.names),
        [name for name in map(str, frame.columns) if name in shown],
        draft.notes + table.coding_notes(samples, {*texts} - {*draft.groups}),
        [*draft.cautions, *moved, *cautions],
        draft,
    )
