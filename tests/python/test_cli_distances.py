"""The forms that a distance matrix comes in."""

import json

import numpy as np
import pytest

from nucleate import KMedoids

D = np.array([[0, 1, 5, 9], [1, 0, 3, 7], [5, 3, 0, 2.5], [9, 7, 2.5, 0]])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0 1 5 9\n1 0 3 7\n5 3 0 2.5\n9 7 2.5 0\n", None),
        (",a,b,c,d\na,0,1,5,9\nb,1,0,3,7\nc,5,3,0,2.5\nd,9,7,2.5,0\n", "abcd"),
        ("Roads\n\nkm;a;b;c;d\na;0;1;5;9\nb;1;0;3;7\nc;5;3;0;2,5\nd;9;7;2,5;0\n", "abcd"),
        ('"a" "b" "c" "d"\n"a" 0 1 5 9\n"b" 1 0 3 7\n"c" 5 3 0 2.5\n"d" 9 7 2.5 0\n', "abcd"),
        ("a,0,1,5,9\nb,1,0,3,7\nc,5,3,0,2.5\nd,9,7,2.5,0\n", "abcd"),
        ("a,b,c,d\n0,1,5,9\n1,0,3,7\n5,3,0,2.5\n9,7,2.5,0\n", "abcd"),
        (",7,4,9,2\n7,0,1,5,9\n4,1,0,3,7\n9,5,3,0,2.5\n2,9,7,2.5,0\n", "7492"),
        ("0,1,2,3\n0,1,5,9\n1,0,3,7\n5,3,0,2.5\n9,7,2.5,0\n", None),
        ("0\n1 0\n5 3 0\n9 7 2.5 0\n", None),
        ("1\n5 3\n9 7 2.5\n", None),
        ("1,5,9\n3,7\n2.5\n", None),
        ("0,0,0,0\n1,0,0,0\n5,3,0,0\n9,7,2.5,0\n", None),
        (",a,b,c,d\na,,,,\nb,1,,,\nc,5,3,,\nd,9,7,2.5,\n", "abcd"),
        ("x,a,b,c,d\na,0,1,5,9\nb,,0,3,7\nc,,,0,2.5\nd,,,,0\n", "abcd"),
        ("   a  b  c\nb  1\nc  5  3\nd  9  7  2.5\n", "abcd"),
        ("a\nb\t1\nc\t5\t3\nd\t9\t7\t2.5\n", "abcd"),
        ("4\na 0 1 5 9\nb 1 0 3\n 7\nc 5 3 0 2.5\nd 9 7 2.5 0\n", "abcd"),
        ("  4\na\nb 2       1\nc         5 3\nd         9 7 2.5\n", ["a", "b 2", "c", "d"]),
        ('"1" "2" "3" "4"\n"1" 0 1 5 9\n"2" 1 0 3 7\n"3" 5 3 0 2.5\n"4" 9 7 2.5 0\n', "1234"),
        ("  1 2 3\n2 1\n3 5 3\n4 9 7 2.5\n", "1234"),
        ("0,1,2,3\n0.0,,,\n1.0,0.0,,\n5.0,3.0,0.0,\n9.0,7.0,2.5,0.0\n", "0123"),
        (",a,b,c,d\na,-,1,5,9\nb,1,-,3,7\nc,5,3,-,2.5\nd,9,7,2.5,-\n", "abcd"),
        ("1\n5\n9\n3\n7\n2.5\n", None),
        ("1,5,9,3,7,2.5\n", None),
        (",0\n0,1\n1,5\n2,9\n3,3\n4,7\n5,2.5\n", None),
    ],
)
def test_each_form_gives_the_matrix(cli, tmp_path, text, names):
    # With each row as the only medoid in turn, these weights spell out its column.
    weights = 1000.0 ** np.arange(4)
    np.save(tmp_path / "w.npy", weights)
    for row in range(4):
        options = ["--init", row, "--max-iter", 0, "--weights", "w.npy", "--json"]
        done = cli("kmedoids", "-", "-k", 1, "--distances", *options, input=text)
        summary = json.loads(done.stdout)
        assert summary["inertia"] == weights @ D[:, row]
        assert summary.get("medoid_names") == (names and [names[row]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("999999999999\na\nb 1\nc 2 3\n", "promises 999999999999 rows, but there are 3"),
        ("1\n2 3\n4 5\n1 2 3 4\n1 2 3 4 5\n1 2 3 4 5 6\n", "line 3 has 2 distances"),
        (",a,b,c\nb,0,1,2\na,1,0,3\nc,2,3,0\n", "in one order"),
        ("0,1,2\n1,0,3x\n2,3,0\n", "line 2, column 3: '3x'"),
    ],
)
def test_mistakes_are_named(cli, text, message):
    assert message in cli("kmedoids", "-", "-k", 1, "--distances", input=text, status=1).stderr


def test_public_matrices(cli, public_data):
    def summary_of(name):
        path = public_data / "distances" / name
        return json.loads(cli("kmedoids", path, "-k", 3, "--distances", "--json").stdout)

    roads = np.loadtxt(public_data / "distances/eurodist_noheader.csv", delimiter=",")
    model = KMedoids(3, metric="precomputed", random_state=0).fit(roads)
    for name in ("eurodist.csv", "eurodist_noheader.csv", "eurodist_condensed.csv"):
        assert summary_of(name)["inertia"] == model.inertia_
    assert summary_of("phylip5_square.dist")["inertia"] == 2
    assert len(summary_of("primates14_lower.dist")["medoid_names"]) == 3
