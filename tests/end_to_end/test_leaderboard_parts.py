"""Running the leaderboard in parts."""

import runpy
from pathlib import Path

import score
from score import reports as render
from score import study
from score.plugins.catalogue import shipped


def test_parts_add_up_to_the_whole_study(project, monkeypatch):
    monkeypatch.setattr(render, "render", lambda folder, force: None)
    run_part = runpy.run_path(str(shipped("studies/leaderboard_parts.py")))["run_part"]
    text = """
        seeds: 1
        data: [{generator: anm, d: [3, 4, 5], n: 30}]
        methods: [empty, {name: random_graph, only: {d: 5}}]
        """
    whole, out = study.load(project.write("s.yaml", text)), Path("out")

    def rows_after(count, *labels):
        assert run_part(whole, out, count, labels) == 0
        return score.load(out).runs[["d", "method", "seconds"]].to_numpy().tolist()

    first, some, both = rows_after(2), rows_after(1, "empty"), rows_after(2)
    assert [row[:2] for row in first] == [[3, "empty"], [4, "empty"]] and some[:2] == first
    assert len(some) == 3 and both[:3] == some
    assert [row[:2] for row in both[2:]] == [[5, "empty"], [5, "random_graph"]]
    assert rows_after(None) == both
