import base64
import io
import json
from html.parser import HTMLParser

import numpy as np
import pytest

from made_recordings import save_recording
from modecast_host.reporting.charts import eigenvalues
from modecast_host.reporting.moments import liveliest_stretch, longest_stay
from support import assert_refused, modecast, waves

MARKUP = "<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    values = np.concatenate([waves([1.0], 25), waves([3.0], 25, amplitude=4)])
    values[400:410], values[:, 2] = np.nan, 7
    labels = ["slow $\\oops$"] * 1250 + [MARKUP] * 1250
    names = [MARKUP, "$\\oops$ 加速度", "flat"]
    recording = save_recording(folder / "<b>.csv", values, names=names, labels=labels)
    result = modecast("report", recording, "--json", "-j1", cwd=folder)
    assert result.stderr.splitlines() == ["Saved modecast-report.html"]
    return Page(folder / "modecast-report.html"), json.loads(result.stdout), folder


def test_page_is_self_contained_and_its_pictures_decode(report):
    from matplotlib.image import imread

    pictures = [link for link in report[0].links if link != "data:,"]
    assert len(pictures) >= 8
    for link in pictures:
        kind, data = link.split(",")
        assert kind == "data:image/png;base64"
        assert imread(io.BytesIO(base64.b64decode(data))).std() > 0.01


def test_names_stay_text_and_the_folder_stays_private(report):
    page, _, folder = report
    assert "script" not in page.tags
    assert MARKUP in page.text and "<b>.csv" in page.text
    assert str(folder) not in page.text


def test_page_shows_what_happened(report):
    page, figures, _ = report
    frequencies = [regime["modes"][0]["frequency"] for regime in figures["regimes"]]
    assert frequencies == pytest.approx([1, 3], rel=0.03)
    assert 25 < figures["novel_moments"][0]["t"] < 33
    assert [each["horizon"] for each in figures["horizons"]] == [2, 6, 12, 25, 50]
    for text in (f"{figures['score']:.3f}", "textbook DMD", "Skill against embedding dimension"):
        assert text in page.text


def test_a_short_series_with_no_rate_still_gets_a_page(tmp_path):
    (tmp_path / "a.csv").write_text("x\n" + "\n".join(str(row * row % 7.5) for row in range(28)))
    result = modecast("report", "a.csv", "-j1", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "counted in samples" in Page(tmp_path / "modecast-report.html").text


def test_report_does_not_overwrite_its_input(tmp_path):
    recording = save_recording(tmp_path / "a.csv", waves([1.0], 9))
    assert_refused(modecast("report", recording, "--out", recording), "input itself")


def test_eigenvalues_give_back_frequency_and_decay():
    modes = [{"frequency": 2.0, "decay": 0.5}, {"frequency": 0.0, "decay": -3.0}]
    points, step = eigenvalues(modes, 100)
    assert step > 1
    assert np.angle(points) * 100 / step / (2 * np.pi) == pytest.approx([2, 0])
    assert -np.log(abs(points)) * 100 / step == pytest.approx([0.5, -3])


def test_stretches():
    assert longest_stay(np.array([1, 0, 1, 1, 0, 1, 1, 1], bool)) == slice(5, 8)
    values = waves([1.0], 100) * np.repeat([0.1, 1, 0.1], [3000, 1000, 1000])[:, None]
    assert liveliest_stretch(values, np.ones(3), 1000) == slice(3000, 4000)
