"""Tables as people have them: what is clustered, what is kept aside, and what comes out."""

import csv
import gzip
import json

import numpy as np
import pandas as pd
import pytest

from nucleate import KMeans, KMedoids

CUSTOMERS = """CustomerID,name,joined,age,spend
7,"Ng, A",2024-01-05,20,100
3,"say ""hi""
twice",2024-02-11,22,110
9,=1+1,2023-12-30,60,900
4,Bo,2024-03-01,62,NA
5,Cy,2024-03-02,,
"""


@pytest.fixture
def run(cli, tmp_path):
    def run(text, *options, command="kmeans", k=2):
        (tmp_path / "t.csv").write_text(text)
        done = cli(command, "t.csv", "-k", k, "--json", "--labels", "l.csv", *options)
        with (tmp_path / "l.csv").open(newline="") as file:
            return json.loads(done.stdout), list(csv.reader(file))

    return run


def test_ids_text_and_dates_go_to_the_labels_and_blanks_stay_out_of_the_fit(run):
    summary, rows = run(CUSTOMERS)
    assert summary["columns"] == ["age", "spend"]
    assert summary["kept_aside"] == ["CustomerID", "name", "joined"]
    assert (summary["n_samples"], summary["n_incomplete"], summary["inertia"]) == (3, 2, 52)
    young, old = rows[1][3], rows[3][3]
    assert young != old
    assert rows == [
        ["CustomerID", "name", "joined", "cluster"],
        ["7", "Ng, A", "2024-01-05", young],
        ["3", 'say "hi"\ntwice', "2024-02-11", young],
        ["9", "'=1+1", "2023-12-30", old],
        ["4", "Bo", "2024-03-01", old],
        ["5", "Cy", "2024-03-02", "-1"],
    ]


def test_the_summary_names_the_columns_and_gives_centres_in_their_units(cli):
    text = cli("kmeans", "-", "-k", 2, "--scale", "standard", input=CUSTOMERS).stdout
    assert "Rows        3, and 2 with blanks" in text
    assert (
        "Columns     2: age, spend\nKept aside  CustomerID (id), name (text), joined (date)" in text
    )
    assert [line.split()[1:] for line in text.splitlines()[-2:]] == [
        ["2", "66.7%", "21", "105"],
        ["1", "33.3%", "60", "900"],
    ]


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ("--ignore age", ["spend"]),
        ("--ignore 3", ["spend"]),
        ("--ignore -1 --ignore name", ["age"]),
        ("--columns spend,CustomerID", ["spend", "CustomerID"]),
        ("--columns 3..4", ["age", "spend"]),
        ("--weights age", ["spend"]),
    ],
)
def test_columns_by_name_or_position(run, options, columns):
    assert run(CUSTOMERS, *options.split())[0]["columns"] == columns


def test_a_column_of_weights(run):
    assert run("x,w\n0,1\n2,3\n50,1\n9,\n", "--weights", "w")[0]["inertia"] == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ignore height", "no column 'height'; the columns count from 0 to 4: 'CustomerID', "),
        ("--columns name", "line 2, column 2: 'Ng, A' is not a number"),
        ("--ignore age,spend", "no column of numbers is left"),
    ],
)
def test_bad_choices_are_named(cli, options, message):
    assert (
        message in cli("kmeans", "-", "-k", 1, *options.split(), input=CUSTOMERS, status=1).stderr
    )


def test_row_numbers_are_kept_aside_without_a_name(run):
    summary, rows = run("".join(f"{i % 2}\t{100 + i}\n" for i in range(12)))
    assert (summary["columns"], summary["inertia"], rows[1][0]) == (["0"], 0, "100")


def test_a_mistyped_cell_far_down_is_an_error(cli):
    text = "a,b\n" + "1.5,2\n" * 400_000 + "3,4o\n5,x\n"
    assert "line 400002, column 2: '4o'" in cli("kmeans", "-", "-k", 1, input=text, status=1).stderr


def test_a_decimal_comma_far_down_is_read(run):
    summary, _ = run("a;b\n" + "1;2\n" * 60_000 + "1,5;2\n", k=2)
    assert (sorted(summary["sizes"]), summary["inertia"]) == ([1, 60_000], 0)


def test_a_long_table_with_line_ends_in_its_text(run, rng):
    X = rng.normal(size=(40_000, 2))
    table = pd.DataFrame(
        {"note": [f'"{i}",\n{i}' for i in range(len(X))], "x": X[:, 0], "y": X[:, 1]}
    )
    _, rows = run(table.to_csv(index=False))
    assert [row[0] for row in rows[1:]] == list(table.note)
    assert [int(row[1]) for row in rows[1:]] == KMeans(2, random_state=0).fit(X).labels_.tolist()


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_scaling(cli, tmp_path, rng, scale):
    X = rng.random((200, 3)) * [1, 1000, 0] + 5
    np.save(tmp_path / "x.npy", X)
    cli(
        "kmeans",
        "x.npy",
        "-k",
        4,
        "--tol",
        0,
        "--scale",
        scale,
        "--labels",
        "l.npy",
        "--centers",
        "c.npy",
    )
    labels, centers = np.load(tmp_path / "l.npy"), np.load(tmp_path / "c.npy")
    np.testing.assert_allclose(centers, [X[labels == c].mean(0) for c in range(4)])
    unit = (X.std(0) if scale == "standard" else np.ptp(X, axis=0)) + np.array([0, 0, 1])
    assert (np.square((X[:, None] - centers) / unit).sum(2).argmin(1) == labels).all()


def test_gower_takes_text_and_blanks(run, tmp_path, rng):
    table = pd.DataFrame({"x": rng.random(40), "kind": rng.choice(["a", "b", None], 40)})
    table.loc[3, "x"] = np.nan
    text = table.assign(name=[f"n{i}" for i in range(40)]).to_csv(index=False)
    summary, _ = run(text, "--metric", "gower", "--centers", "c.csv", command="kmedoids", k=3)
    model = KMedoids(3, metric="gower", random_state=0).fit(table)
    assert (summary["columns"], summary["inertia"]) == (["x", "kind"], model.inertia_)
    assert summary["medoid_names"] == [f"n{i}" for i in model.medoid_indices_]
    written = pd.read_csv(tmp_path / "c.csv").kind.fillna("")
    assert list(written) == list(table.kind.fillna("")[model.medoid_indices_])


def test_medoids_count_the_rows_of_the_input(run):
    summary, _ = run("x,y\n,1\n0,0\n1,1\n2,2\n", command="kmedoids", k=1)
    assert summary["medoids"] == [2]


def test_shards_are_one_data_set(cli, tmp_path, rng):
    X = rng.random((90, 3), dtype="f4")
    (tmp_path / "parts").mkdir()
    for number, part in zip((1, 2, 9, 10), np.split(X, [20, 20, 64]), strict=True):
        np.save(tmp_path / f"parts/x{number}.npy", part)
    for given in ("parts", "parts/x*.npy"):
        cli("kmeans", given, "-k", 4, "--labels", "l.npy")
        assert (np.load(tmp_path / "l.npy") == KMeans(4, random_state=0).fit(X).labels_).all()
    np.save(tmp_path / "wide.npy", np.ones((2, 4)))
    assert "wide.npy: there are 4" in cli("kmeans", "parts", "wide.npy", "-k", 1, status=1).stderr
    assert (
        "also an input"
        in cli("kmeans", "parts", "-k", 1, "--labels", "parts/x9.npy", status=1).stderr
    )


def test_shards_of_a_table_match_by_name(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,x,y\np,0,10\n")
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"y;x;id\n10;2;q\n"))
    (tmp_path / "c.txt").write_text("r,1,10\n")
    cli("kmeans", "a.csv", "b.csv.gz", "c.txt", "-k", 1, "--labels", "l.csv", "--centers", "c.csv")
    assert (tmp_path / "l.csv").read_text() == "id,cluster\np,0\nq,0\nr,0\n"
    assert (tmp_path / "c.csv").read_text() == "x,y\n1,10\n"


@pytest.mark.parametrize(
    ("name", "options", "dropped"),
    [
        ("csv/Mall_Customers.csv", {}, ["CustomerID"]),
        ("csv/Wholesale customers data.csv", {}, []),
        ("csv/iris_r.csv", {"index_col": 0}, []),
        ("csv/penguins.csv", {}, []),
        ("csv/winequality-red.csv", {"sep": ";"}, []),
        ("uci/iris.data", {"header": None}, []),
        ("uci/seeds_dataset.txt", {"header": None, "sep": r"\s+"}, []),
        ("sipu/s1.txt", {"header": None, "sep": r"\s+"}, []),
        ("sift/sift-dataset-5k.tsv", {"header": None, "sep": "\t"}, [128]),
        ("embeddings/glove.twitter.25d.subset.txt", {"header": None, "sep": " ", "quoting": 3}, []),
    ],
)
def test_public_tables_give_what_pandas_would(cli, public_data, name, options, dropped):
    table = pd.read_csv(public_data / name, **options)
    table = table.select_dtypes("number").drop(columns=dropped).dropna()
    summary = json.loads(cli("kmeans", public_data / name, "-k", 3, "--json").stdout)
    assert summary["columns"] == list(map(str, table.columns))
    assert summary["inertia"] == pytest.approx(KMeans(3, random_state=0).fit(table).inertia_)
