"""The files that the command line reads."""

import io
import json

import numpy as np
import pytest

ROWS = [[1.5, -2], [3, 0.25], [100, 4]]


@pytest.fixture
def rows_of(cli, tmp_path):
    """Reads a file back: with a cluster for each row, the centres are the rows."""

    def read(contents, count=3):
        (tmp_path / "input").write_bytes(contents)
        cli("kmeans", "input", "-k", count, "--labels", "l.npy", "--centers", "c.npy")
        return np.load(tmp_path / "c.npy")[np.load(tmp_path / "l.npy")]

    return read


@pytest.fixture
def error_of(cli, tmp_path):
    def read(contents):
        (tmp_path / "input").write_bytes(contents)
        return cli("kmeans", "input", "-k", 1, status=1).stderr

    return read


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2\n3 0.25\n100 4\n",
        "  1.5   -2  \r\n\r\n +3\t.25\r\n1e2 4.",
        "1.5\t-2\n3\t\t0.25\n100\t4\t\n",
        "1.5,-2\r3,0.25\r100,4\r",
        "\ufeffx,y\n1.5, -2\n3, 0.25\n,\n100, 4\n",
        '"a, b","c"\n"1.5","-2"\n"3","0.25"\n"100","4"\n',
        "width (cm)\theight (cm)\n1.5\t-2\n3\t0.25\n100\t4\n",
        "x;y;\n1,5;-2;\n3;0,25;\n100;4;\n",
        "1,5\t-2\n3\t0,25\n100\t4\n",
        "0,1\n1.5,-2.0\n3.0,0.25\n100.0,4.0\n",
        "# x y\n1.5 -2\n# more\n3 0.25\n100 4\n",
    ],
)
def test_text_as_people_save_it(rows_of, text):
    assert rows_of(text.encode()).tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "rows", "notice"),
    [
        ("1,2\n,\n3,4\n,\n", 2, "skipped and get no label: 1"),
        ("0,1\n2,3\n", 2, "taken as a row; if it is a header, remove it"),
        ("0,1\n2.5,3.5\n", 1, "taken as column names"),
    ],
)
def test_doubtful_lines_are_reported(cli, text, rows, notice):
    done = cli("kmeans", "-", "-k", 1, "--json", input=text)
    assert json.loads(done.stdout)["n_samples"] == rows
    assert notice in done.stderr


def test_a_leading_shape_is_not_a_row(rows_of):
    assert rows_of(b"2 3\n1 2 3\n4 5 6\n", 2).tolist() == [[1, 2, 3], [4, 5, 6]]
    assert rows_of(b"2 2\n1 2\n4 5\n").tolist() == [[2, 2], [1, 2], [4, 5]]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "there are no rows"),
        (b"x,y\n", "no rows below"),
        (b"1 2\n3 4\n5", "line 3 has 1 fields, but line 1 has 2"),
        (b"1,2\n\n3,4o\n", "line 3, column 2: '4o' is not a number"),
        (b"1o,2\n3,4\n", "line 1, column 1: '1o' is not a number"),
        (b"NA,NA\n3,4\n", "line 1, column 1: 'NA' is not a number"),
        (b"1,2\n#N/A,4\n", "line 2, column 1: '#N/A' is not a number"),
        (b"1,2,3\n4,,6\n", "line 2, column 2 is empty"),
        (b"1\t\t3\n\t5\t6\n", "line 1, column 2 is empty"),
        (b"Sales\n1,2\n", "decimals or separate columns"),
        (b"Sales\n1 2\n", "if that is a title"),
        (b"1 2\nnan 4\n", "line 2, column 1: 'nan' is not a finite number"),
        (b"1;2\n1,234;4\n", "decimals or thousands"),
        (b"1,5;2\n1.234;4\n", "decimals or thousands"),
        (b",x\n0,5\n1,6\n", "looks like row names"),
        (b"CustomerID,x\n1,5\n2,6\n", "'CustomerID', looks like row names"),
        (b"1,2\n\x1b[2J,4\n", "'?[2J'"),
        ("1,2\n".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_bad_text_is_named(error_of, contents, message):
    assert message in error_of(contents)


@pytest.mark.parametrize("dtype", ["f2", "<f4", ">f4", "f8", ">f8", "i1", "u2", ">i4", "u8", "?"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_types_and_orders(rows_of, dtype, order):
    array = np.array([[0, 1.5], [100, 0], [3, 7]]).astype(dtype, order=order)
    np.testing.assert_array_equal(rows_of(npy(array)), array)


def test_npy_versions_and_vectors(rows_of):
    for version in [(1, 0), (2, 0), (3, 0)]:
        assert rows_of(npy(ROWS, version)).tolist() == ROWS
    assert rows_of(npy(np.float16([6e-8, -65504, 1]))).tolist() == [[2**-24], [-65504], [1]]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (npy(ROWS)[:-1], "cut off: 3 x 2 values of 8 bytes are promised, but only 47"),
        (npy(ROWS)[:40], "cut off in its header"),
        (npy(ROWS).replace(b"(3, 2), }" + b" " * 11, b"(999999999999, 2), }"), "cut off"),
        (npy(ROWS).replace(b"shape", b"shope"), "no 'shape'"),
        (npy(ROWS) * 2, "several arrays"),
        (npy(np.ones((2, 2, 2))), "3 dimensions"),
        (npy(np.ones((0, 2))), "no rows"),
        (npy(np.ones(2, complex)), "'c16'"),
        (npy(np.ones(2, "f4,i4")), "records"),
        (npy([[1, 2], [3, np.inf]]), "infinity at row 1, column 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy_is_named(error_of, contents, message):
    assert message in error_of(contents)


@pytest.mark.parametrize(
    ("name", "k", "rows", "optimum"),
    [("mssc/iris.txt", 3, 150, 78.8514), ("mssc/ruspini.txt", 4, 75, 12881.05)],
)
def test_public_files_reach_their_optima(cli, public_data, name, k, rows, optimum):
    summary = json.loads(cli("kmeans", public_data / name, "-k", k, "--n-init", 9, "--json").stdout)
    assert summary["n_samples"] == rows
    assert summary["inertia"] == pytest.approx(optimum, rel=1e-5)
