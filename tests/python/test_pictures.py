"""The report and the plots."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA

import nucleate

HOSTILE = '<img src=x onerror="alert(1)">$\\bad$'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        assert not {"src", "href"} & set(dict(attrs))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def table(rng):
    values = rng.normal(size=(90, 3)) + [[30, 0, 0], [0, 12, 0], [0, 0, 0]] * 30
    return pd.DataFrame(values, columns=[HOSTILE, "b", "c"])


@pytest.mark.parametrize(
    "options", ["kmeans", "kmeans --metric cosine", "subcluster", "kmedoids --metric gower"]
)
def test_the_report_stands_alone_and_shows_text_as_text(cli, tmp_path, table, options):
    table.assign(note=["</td><script>"] * 30 + ["b"] * 60).to_csv(tmp_path / "<b>.csv")
    cli(*options.split(), "<b>.csv", "-k", "2..4", "--report", "r.html")
    page = Page(tmp_path / "r.html")
    assert not {"script", "img", "link"} & set(page.tags)
    assert page.tags.count("circle") > 90
    for text in (HOSTILE, "in <b>.csv", "What sets it apart", "Recommended", "Convergence"):
        assert text in page.text


def test_the_report_tells_what_sets_a_cluster_apart(cli, tmp_path):
    text = "name,x,y\np,0,5\nq,1,5\nr,2,5\ns,41,5\n"
    cli("kmeans", "-", "-k", 2, "--report", "r.html", input=text)
    page = Page(tmp_path / "r.html").text
    assert "x: 1 against 11 overallrow 1, from 0name q" in page
    assert "y:" not in page.split("The clusters")[1].split("The choice")[0]


@pytest.mark.parametrize("text", ["7\n", "1,1,1\n1,1,1\n", "1e100,0,3\n-1e100,1e-90,3\n"])
def test_degenerate_reports_have_only_real_numbers(cli, tmp_path, text):
    cli("kmeans", "-", "-k", 1, "--report", "r.html", input=text)
    assert "nan" not in (tmp_path / "r.html").read_text()


def test_a_report_changes_no_result(cli, tmp_path, rng):
    np.save(tmp_path / "x.npy", rng.random((700, 20)))
    for command in ("kmeans", "kmedoids"):
        cli(command, "x.npy", "-k", 9, "--labels", "a.npy")
        cli(command, "x.npy", "-k", 9, "--labels", "b.npy", "--report", "r.html")
        assert (np.load(tmp_path / "a.npy") == np.load(tmp_path / "b.npy")).all()


def test_a_long_run_shows_its_phase_and_loss(cli):
    cli("generate", "x.npy", "--kind", "uniform", "-n", 20_000)
    assert ", loss " in cli("kmeans", "x.npy", "-k", 200, "--n-init", 40, "--verbose").stderr


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_the_plane_is_that_of_the_principal_components(table, metric):
    X = table if metric == "euclidean" else cdist(table, table)
    ax = nucleate.plot.clusters(nucleate.KMedoids(3, metric=metric).fit(X), X, Figure().subplots())
    places = np.asarray(ax.collections[0].get_offsets())
    np.testing.assert_allclose(pdist(places), pdist(PCA(2).fit_transform(table)), atol=1e-6)


def test_the_other_plots(table, tmp_path):
    table = table[:-1]
    choice = nucleate.choose_k(nucleate.KMeans(random_state=0), table, [2, 3, 4])
    model, figure = choice.best_estimator, Figure()
    axes = figure.subplots(3)
    assert [bar.get_height() for bar in nucleate.plot.sizes(model, ax=axes[0]).patches] == [
        30,
        30,
        29,
    ]
    shown = nucleate.plot.profiles(model, table, axes[1]).images[0].get_array()
    assert shown[0].argmax() == model.labels_[0]
    line = nucleate.plot.choice_of_k(choice, ax=axes[2]).lines[0]
    assert list(line.get_ydata()) == list(choice.silhouette)
    figure.savefig(tmp_path / "f.png")


def test_profiles_pass_over_categories_and_blanks():
    table = pd.DataFrame({"pet": list("aabb"), "x": [0, np.nan, 2, 2]})
    model = nucleate.KMedoids(2, metric="gower", init=[0, 2]).fit(table)
    shown = nucleate.plot.profiles(model, table, Figure().subplots()).images[0].get_array()
    np.testing.assert_allclose(shown, [[-(2**0.5), 0.5**0.5]])
