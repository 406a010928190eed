import json
from pathlib import Path
from xml.etree import ElementTree

import pytest


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmark")


def test_a_case_gets_only_the_builds_that_it_needs():
    from lanes import Build, lanes_for

    assert lanes_for("fatwood", {"edit"}) == [[Build("gate"), Build("gate-edited", ("edit",))]]
    assert lanes_for("pch", {"cpp"}) == [[Build("clipped-total"), Build("running-maximum", ("cpp",))]]
    assert lanes_for("fatwood", {"new"}) == [[Build("row-sums"), Build("row-means"), Build("gate", ("new",))]]
    assert lanes_for("ccache", {"pip"}) == []


def test_the_engines_share_is_the_time_in_which_no_tool_runs():
    from cases import engine_percentage

    def steps(*triples):
        return {"steps": [{"start": start, "seconds": span, "peak_memory": peak} for start, span, peak in triples]}

    report = {**steps((8, 1, 1)), "units": [steps((0, 1, 0), (1, 5, 1)), steps((2, 1, 1), (4, 3, 1))]}
    assert engine_percentage({"seconds": 10, "reports": [report]}) == pytest.approx(30)


def test_the_chart_has_the_median_to_scale():
    from cases import make_row
    from chart import draw

    def loads(*times):
        return [{"seconds": time, "reports": [], "outcome": "right", "started_processes": True} for time in times]

    row = make_row("cpp", {"torch": loads(20), "fatwood": loads(9, 1, 2), "pch": []})
    chart = draw(json.loads(json.dumps({"machine": {"cores": 2, "gpu": None, "torch": "2"}, "rows": [row]})))
    _, theirs, ours = (rectangle.get("width") for rectangle in ElementTree.fromstring(chart).findall("{*}rect"))
    assert float(theirs) / float(ours) == 10
    assert "2.0 s, 10.0 times as fast" in chart
