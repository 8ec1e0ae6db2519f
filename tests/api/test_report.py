from html.parser import HTMLParser

import pandas as pd
import pytest

import qbj
from qbj.simulators import channels
from tests.pipeline.helpers import FLAGS, compare


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_report_needs_the_records_alone(tmp_path, cli, monkeypatch):
    flags = "compare", *FLAGS, "--gamma=0.5:1:2", "--out", tmp_path
    documents = [cli.json(*flags), cli.json(*flags, "--shots=100")]
    for circuit in tmp_path.glob("circuit-*.json"):
        circuit.unlink()
    monkeypatch.delattr(channels, "superoperator")
    assert cli.json("report", tmp_path) == {"runs": documents}
    assert [document["shots"] for document in documents] == [None, 100]

    table = pd.read_csv(tmp_path / "report.csv")
    expected = [point["noisy"] for document in documents for point in document["points"]]
    assert table.noisy.tolist() == pytest.approx(expected)
    assert (tmp_path / "report-2.png").read_bytes().startswith(b"\x89PNG")
    page = Page(tmp_path / "report.html")
    assert f"{expected[-1]:+.4f}" in page.text
    assert page.links
    assert all(link.startswith(("data:", "#")) for link in page.links)


def test_users_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "=<script>$\\x{$.txt"
    (tmp_path / name).write_text("0 1")
    compare("records", device=name)
    page = Page(qbj.report("records").save("report"))
    assert name in page.text
    assert "script" not in page.tags
    assert pd.read_csv("report/report.csv").device[0] == f"'{name}"


def test_points_that_fill_no_grid_and_differ_in_shots(tmp_path):
    compare(tmp_path, gamma=1, theta=1, shots=10)
    compare(tmp_path, gamma=0.5, theta=0.5, shots=10)
    compare(tmp_path, gamma=0.2, theta=1.5, shots=30)
    result = qbj.report(tmp_path)
    found = [(run.shots, [point.gamma for point in run.points]) for run in result.runs]
    assert found == [(10, [0.2, 0.5, 1])]
    assert result.runs[0].plot().axes[0].collections[0].get_offsets().tolist() == [
        [0.2, 1.5],
        [0.5, 0.5],
        [1, 1],
    ]


def test_a_folder_with_no_records(tmp_path, cli):
    assert "holds no records" in cli.error("report", tmp_path)
    assert "is not a folder" in cli.error("report", tmp_path / "missing")
    (tmp_path / "file").touch()
    assert "Cannot write" in cli.error("compare", "--out", tmp_path / "file")
