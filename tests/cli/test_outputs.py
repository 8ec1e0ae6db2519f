"""qbj replaces only what it wrote, or was told to and is not reading."""

import pytest

import qbj


def test_an_input_is_never_an_output(cli, tmp_path):
    chart, link, rules = tmp_path / "c.csv", tmp_path / "link.csv", tmp_path / "rules.toml"
    cli.text("chart", "--csv", chart)
    cli.text("chart", "--csv", chart)
    link.symlink_to(chart)
    rules.write_text('preset = "snackjack"')
    before = chart.read_text(), rules.read_text()
    for command in [
        ("chart", "--file", chart, "--csv", chart),
        ("chart", "--file", chart, "--csv", link),
        ("table", "--rules", rules, "--csv", rules),
        ("casino", "--rules", rules, "--count-csv", rules),
    ]:
        assert "both read and written" in cli.error(*command)
    assert "Two outputs" in cli.error("casino", "--csv", chart, "--count-csv", link)
    assert (chart.read_text(), rules.read_text()) == before


@pytest.mark.slow
def test_a_report_replaces_only_its_own_files(cli, tmp_path):
    assert qbj.nonlocal_game("chsh", device="line:2", out=tmp_path).computed
    table = tmp_path / "report.csv"
    table.write_text("run,game,mine")
    assert "not as qbj wrote it" in cli.error("report", tmp_path)
    assert (table.read_text(), list(tmp_path.glob("report*"))) == ("run,game,mine", [table])
    table.unlink()
    cli.text("report", tmp_path)
    (tmp_path / ".qbj-written").unlink()  # As 0.2.0 left it.
    qbj.nonlocal_game("chsh", device="line:2", out=tmp_path, shots=10)
    cli.text("report", tmp_path)
    table.write_text(table.read_text() + "my notes")
    assert "report.csv is not as qbj wrote it" in cli.error("report", tmp_path)
