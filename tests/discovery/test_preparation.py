"""Each step finds its trouble in fresh tables, and leaves alone what only looks like it."""

import numpy as np
import pandas as pd
import pytest
import untidy_tables as tables
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import score
from score.discovery.preparation.forecasts import _weighted_mean
from score.discovery.preparation.request import Request, skipped_steps
from score.discovery.preparation.serial_correlation import autocorrelation
from score.discovery.preparation.steps import prepare

pytestmark = pytest.mark.filterwarnings("ignore::score.DataWarning")


def fresh(count):
    """Run a test on ``count`` random generators, the same ones every time."""
    fixed = settings(max_examples=count, deadline=None, derandomize=True, database=None)
    return lambda test: fixed(given(rng=st.integers(1000, 1999).map(np.random.default_rng))(test))


def draft_of(frame, **request):
    return prepare(frame, Request(**request)).draft


def with_gaps(frame, rng):
    holes = (rng.random(frame.shape) < tables.pick(rng, 0, 0.1)) & frame.columns.isin(
        list("abyuvz")
    )
    return frame.mask(holes)


def gaps_of(draft):
    return pd.DataFrame({name: ~column.seen for name, column in draft.columns.items()})


@fresh(15)
def test_codes_become_gaps(rng):
    frame, gaps = tables.coded(rng)
    draft = draft_of(frame)
    assert draft.fired == {"codes"} and gaps_of(draft).equals(gaps)


@fresh(15)
def test_fills_become_gaps(rng):
    frame, gaps = tables.filled(rng)
    draft = draft_of(frame)
    found, many = gaps_of(draft), gaps.columns[gaps.sum() >= 20]
    assert draft.fired <= {"fills"} and (found[many] >= gaps[many]).all(axis=None)
    assert (found > gaps).mean().max() < 0.02  # true values that equal the fill


@fresh(10)
def test_copies_count_once(rng):
    frame, n = tables.repeated(rng)
    assert draft_of(frame).n == n


def test_rows_that_repeat_by_chance_all_count_even_in_a_pasted_table():
    frame = tables.clean(np.random.default_rng(0), 700).apply(pd.qcut, q=3, labels=False)
    assert draft_of(frame).n == draft_of(pd.concat([frame] * 3)).n == 700
    assert draft_of(frame.assign(total=frame.sum(axis=1))).n == 700


@fresh(10)
def test_groups_are_found_by_what_they_shift(rng):
    draft = draft_of(with_gaps(tables.grouped(rng), rng))
    assert draft.columns["unit"].is_category and draft.fired <= {"groups", "categories"}


def test_a_common_code_in_the_middle_is_no_fill():
    rng = np.random.default_rng(0)
    clinic = rng.choice([*range(1, 16), *[8] * 9], 600)
    frame = tables.clean(rng, noise=rng.normal(size=(5, 16))[:, clinic] + rng.normal(size=(5, 600)))
    assert draft_of(frame.assign(clinic=clinic)).columns["clinic"].seen.all()


@fresh(15)
def test_series_get_their_past(rng):
    draft = draft_of(with_gaps(tables.series(rng), rng))
    assert draft.fired == {"series"} and len(draft.auxiliary) >= 4
    assert {*draft.columns} - {*draft.auxiliary} == {*"abyuv"}


def test_dates_that_repeat_only_in_copies_still_order_a_series():
    frame = tables.series(np.random.default_rng(0), "walk")[list("abyuv")].sort_index()
    frame["when"] = pd.date_range("2020", periods=len(frame))
    draft = draft_of(pd.concat([frame, frame]).sample(frac=1, random_state=0))
    assert draft.fired == {"repeats", "series"} and "when" not in draft.columns
    with pytest.raises(score.InputError, match="'when' repeats only where whole rows do"):
        draft_of(pd.concat([frame.assign(when=[f"order {k}" for k in frame.index])] * 2))


@fresh(6)
def test_series_are_found_within_groups(rng):
    prepared = prepare(tables.panel_of_series(rng), Request())
    assert any("in the order of 'year' within each 'unit'" in note for note in prepared.notes)


@fresh(10)
def test_dummies_become_one_factor(rng):
    frame, members = tables.with_dummies(rng)
    draft = draft_of(with_gaps(frame, rng))
    assert [factor.members for factor in draft.factors.values()] == [members]


@fresh(15)
def test_a_computed_column_gets_its_parts(rng):
    frame, parts = tables.with_computed(rng)
    (relation,) = draft_of(with_gaps(frame, rng)).relations
    assert (relation.computed, set(relation.parts)) == ("z", parts)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: tables.grouped(rng, 40),
        lambda rng: tables.series(rng, "trend"),
        lambda rng: tables.with_computed(rng, 300)[0],
        lambda rng: tables.filled(rng)[0][:300],
    ],
    ids=["groups", "series", "computed", "fills"],
)
def test_the_graph_comes_through(draw):
    result = score.discover(draw(np.random.default_rng(1000)), n_jobs=1)
    edges = {edge for edge in result.edges if not {"unit", "z"} & {*edge}}
    assert set(map(frozenset, edges)) == set(map(frozenset, tables.EDGES))


LOOKALIKES = {
    "a floor": lambda f, rng: f.assign(y=f.y.clip(42)),
    "a ceiling at 99": lambda f, rng: f.assign(y=(f.y + 52).round().clip(upper=99)),
    "zeros below a limit": lambda f, rng: f.assign(y=f.y.mask(f.y < 38, 0)),
    "zeros with a cause": lambda f, rng: f.assign(u=f.u.mask(f.a < 45, 0)),
    "a true heap": lambda f, rng: f.assign(a=f.a.mask(abs(f.a - 50) < 2, 50)),
    "round numbers": lambda f, rng: f.assign(
        u=f.u.round().mask(f.index % 2 == 0, (f.u / 5).round() * 5)
    ),
    "counts": lambda f, rng: f.assign(y=rng.poisson(np.exp(f.y / 10 - 3))),
    "a scale from -1": lambda f, rng: f.assign(y=pd.qcut(f.y, 4, labels=False) - 1),
    "whole numbers of both signs": lambda f, rng: (
        (f - f.mean()).div(f.std()).round() + [0, 1, 1, 2, 0]
    ),
    "a sharp peak": lambda f, rng: f.assign(u=rng.laplace(0, 1.3, len(f)).round() * 0.7),
    "ratings": lambda f, rng: ((f - f.mean()) / f.std()).round().clip(-2, 2) + 3,
    "a close fit": lambda f, rng: f.assign(z=f.a + f.u + rng.normal(0, 0.1, len(f))),
    "rare flags": lambda f, rng: f.assign(p=f.u > 68, q=f.v > 24, r=f.b > 36),
    "a grid of doses": lambda f, rng: f.assign(
        a=range(len(f)), y=f.y + 9 * np.sin(f.index / 40), u=f.u + f.index / 30
    ),
    "a factorial design": lambda f, rng: f.assign(a=f.index // 5 % 6, b=f.index % 5).eval(
        "y = y + a * b\nu = u + 3 * a"
    ),
    "sorted": lambda f, rng: f.sort_values("y"),
    "sorted, with gaps": lambda f, rng: f.mask(rng.random(f.shape) < 0.1).sort_values("y"),
    "sorted by text and a number": lambda f, rng: f.assign(
        k=pd.qcut(f.a, 3, list("qpr"))
    ).sort_values(["k", "b"], ascending=False),
    "sorted by few values": lambda f, rng: f.round().sort_values(["y", "a"]),
}


@pytest.mark.parametrize("change", LOOKALIKES.values(), ids=LOOKALIKES)
def test_no_step_fires_on_a_lookalike(change):
    for rng in map(np.random.default_rng, (1000, 1001)):
        assert draft_of(change(tables.clean(rng, 600), rng)).fired == set()


@pytest.mark.parametrize(
    "step, draw",
    [
        ("codes", lambda rng: tables.coded(rng)[0]),
        ("fills", lambda rng: tables.filled(rng)[0]),
        ("repeats", lambda rng: tables.repeated(rng)[0]),
        (
            "groups",
            lambda rng: tables.grouped(rng, 40).assign(unit=lambda f: pd.factorize(f.unit)[0]),
        ),
        (
            "categories",
            lambda rng: tables.grouped(rng, 15).assign(unit=lambda f: pd.factorize(f.unit)[0]),
        ),
        ("dummies", lambda rng: tables.with_dummies(rng)[0].drop(columns="arm_0", errors="ignore")),
        ("computed", lambda rng: tables.clean(rng).eval("z = a * u")),
        ("series", lambda rng: tables.series(rng)[list("abyuv")].sort_index()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_note_says_how_to_overrule_its_step(step, draw):
    frame = draw(np.random.default_rng(1000))
    (note,) = draft_of(frame).notes
    assert f"--as-is {step} " in note
    for word in (step, "all"):
        assert draft_of(frame, skipped=skipped_steps([word], list(frame))).notes == []


def test_a_step_can_be_skipped_for_one_column():
    frame = tables.clean(np.random.default_rng(0), 300)
    frame.loc[:29, ["a", "u"]] = -999
    draft = draft_of(frame, skipped=skipped_steps(["fills,codes:a"], list(frame)))
    assert gaps_of(draft).sum().to_dict() == {"a": 0, "b": 0, "y": 0, "u": 30, "v": 0}


@fresh(4)
def test_the_method_sees_the_same_rows_whatever_their_order(rng):
    frame = with_gaps(tables.grouped(rng, 15), rng).round().eval("z = a + u")
    first, second = (
        prepare(f, Request()).samples for f in (frame, frame.sample(frac=1, random_state=rng))
    )
    assert np.array_equal(first.values, second.values, equal_nan=True)
    assert first.levels == second.levels


def test_strengths_and_refits_ignore_the_order_of_the_rows():
    frame = tables.clean(np.random.default_rng(0), 3200)[list("aby")]
    first, second = (
        score.discover(f, "r2sort", bootstrap=2, n_jobs=1) for f in (frame, frame[::-1])
    )
    assert len(first.edges) and first.to_frame().equals(second.to_frame())


def test_a_trait_of_the_groups_has_only_them_as_its_cause():
    frame = tables.grouped(np.random.default_rng(0), 40)[["a", "u", "unit"]]
    frame["size"] = frame.groupby("unit").u.transform("mean").round(1)
    edges = score.discover(frame, n_jobs=1).edges
    assert [cause for cause, effect in edges if effect == "size"] == ["unit"]
    assert not {("a", "u"), ("u", "a"), ("size", "a")} & {*edges}


def test_other_methods_use_the_steps_that_they_can_and_name_the_rest():
    rng = np.random.default_rng(0)
    walks = pd.DataFrame(rng.normal(size=(300, 4)).cumsum(axis=0))
    assert score.discover(walks, "cam", prior={"roots": ["0"]}).edges == []
    assert "neighbouring rows" in score.discover(walks, "empty").warnings[0]
    frame = tables.clean(rng, 300)
    frame.loc[::10, "u"] = -999
    assert any("-999 in 'u'" in text for text in score.discover(frame, "cam").warnings)
    assert score.discover(frame, "cam", missing="drop").settings["rows"] == 270
    codes = tables.grouped(rng, 15).assign(unit=lambda f: pd.factorize(f.unit)[0])
    assert "'unit' behave as codes" in score.discover(codes, "empty").warnings[0]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"group": "shpo"}, "did you mean 'shop'"),
        ({"group": "a"}, "'a' .*(no level repeats|cannot be a group)"),
        ({"categorical": ["shop"], "exclude": ["shop"]}, "'shop' .*left out"),
        ({"as_is": ["code"]}, "did you mean 'codes'"),
        ({"as_is": ["codes:z"]}, "unknown column 'z'"),
        ({"method": "cam"}, "'shop'.*score_flex.*--group"),
        ({"group": "shop", "prior": {"required": [("a", "shop")]}}, "'shop' is a group"),
        ({"columns": ["a", "b", "day"]}, "'day' .dates.*--exclude"),
        ({"columns": ["a", "b", "row"]}, "row counter.*'row'"),
        ({"missing": "refuse", "columns": ["a", "gappy"]}, r"'gappy' \(1\)"),
    ],
)
def test_mistakes_are_named_before_any_fit(arguments, message):
    a, b, c = np.random.default_rng(0).normal(size=(3, 200))
    frame = pd.DataFrame({"a": a, "b": b, "shop": [f"S{k % 40}" for k in range(200)]})
    if "columns" in arguments:
        days = pd.date_range("2020", periods=200)
        frame = frame.assign(day=days, row=range(200), gappy=np.append(c[1:], np.nan))
    with pytest.raises(score.InputError, match=message):
        score.discover(frame, **arguments)


def test_running_sums_agree_with_loops():
    rng = np.random.default_rng(0)
    x = lfilter([1], [1, -0.5], rng.normal(size=60))
    x[[3, 20, 21, 45]] = np.nan
    starts, seen = np.repeat([0, 20, 25], [20, 5, 35]), ~np.isnan(x)
    pasts = [[s for s in range(starts[t], t) if seen[s]] for t in range(60)]
    means = [np.average(x[s], weights=0.8 ** -np.array(s)) if s else 0 for s in pasts]
    assert _weighted_mean(x, starts, 0.8) == pytest.approx(means, abs=1e-8)

    e = x - pd.Series(x).groupby(starts).transform("mean").to_numpy()
    variance, sizes = np.nansum(e**2) / (seen.sum() - 3), np.bincount(starts, seen)
    pairs = [(s, t) for t in np.flatnonzero(seen) for s in pasts[t] if t - s <= 4]
    r = np.mean([e[s] * e[t] / variance + 1 / sizes[starts[t]] for s, t in pairs])
    assert autocorrelation(x, starts, 4)[0] == pytest.approx(r)
