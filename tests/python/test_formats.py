"""The files that the command line reads."""

import gzip
import io
import json
import struct

import numpy as np
import pytest

ROWS = [[1.5, -2], [3, 0.25], [100, 4]]


@pytest.fixture
def rows_of(cli, tmp_path):
    """Reads a file back: with a cluster for each row, the centres are the rows."""

    def read(contents, count=3, name="input", options=()):
        (tmp_path / name).write_bytes(contents)
        cli("kmeans", name, "-k", count, "--labels", "l.npy", "--centers", "c.npy", *options)
        return np.load(tmp_path / "c.npy")[np.load(tmp_path / "l.npy")]

    return read


@pytest.fixture
def error_of(cli, tmp_path):
    def read(contents, name="input"):
        (tmp_path / name).write_bytes(contents)
        return cli("kmeans", name, "-k", 1, status=1).stderr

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
        "Sales, by shop\n\nx,y\n1.5,-2\n3,0.25\n100,4\n",
        "Sales;;\nYear;2024;\n;;\nshop;x;y\na;1,5;-2\nb;3;0,25\nc;100;4\nTotal;104,5;2,25\n",
        "Sales in 2024\n1.5 -2\n3 0.25\n100 4\n",
        "land,1952,1957\na,1.5,-2\nb,3,0.25\nc,100,4\n",
        "2021,2020\n1.5,-2\n3,0.25\n100,4\n",
        "id,400,410\n7,1.5,-2.0\n3,3.0,0.25\n5,100.0,4.0\n",
        "gene,0h,2h\na,1.5,-2\nb,3,0.25\nc,100,4\n",
        "Na,K\n1.5,-2\n3,0.25\n100,4\n",
        "Report,2024\nx,y\n1.5,-2\n3,0.25\n100,4\n",
        "items,x,y\n10|20|30|40,1.5,-2\n11|21|31|41,3,0.25\n12|22|32|42,100,4\n",
        "name,x,y\n# 1 Store,1.5,-2\n# a remark\nb,3,0.25\nc,100,4\nAll,104.5,2.25\nSource: us,,\n",
        "x\ty\n1\t1.5\t-2\n5\t3\t0.25\n9\t100\t4\n",
        "sep=|\nx|y\n1.5|-2\n3|0.25\n100|4\n",
        "1,5 -2\n3 0,25\n100 4\n",
        'x,y\n$1.50,(2)\n$3.00,0.25\n"$100.00",+4\n',
        "x;y\n1,5 \u20ac;\u22122\n3 \u20ac;0,25\n100 \u20ac;4\n",
        '"x" "y"\n"1" 1.5 -2\n"2" 3 0.25\n"3" 100 4\n',
        ",0,1\n0,1.5,-2\n1,3,0.25\n2,100,4\n",
        "land,2023,2024\na,1.5,-2\nb,3,0.25\nc,100,4\n",
        '3 2\n# 1.5 -2\n" 3 0.25\nnan 100 4\n',
        "the 1.5 -2\n# 3 0.25\n, 100 4\n",
        'a,5" disk,1.5,-2\nb,x;y,3,0.25\nc,z,100,4',
    ],
)
def test_text_as_people_save_it(rows_of, text):
    assert rows_of(text.encode()).tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "rows", "notice"),
    [
        ("1,2\n,\n3,4\n,\n", 2, "skipped and get no label: 2"),
        ("0,1\n2,3\n", 2, "taken as a row; if it is a header, add --header"),
        ("0,1\n2.5,3.5\n", 1, "taken as column names"),
    ],
)
def test_doubtful_lines_are_reported(cli, text, rows, notice):
    done = cli("kmeans", "-", "-k", 1, "--json", input=text)
    assert json.loads(done.stdout)["n_samples"] == rows
    assert notice in done.stderr


@pytest.mark.parametrize(
    "text", ['"1,234.5",2\n"2,000",3\n', "1.234,5;2\n2.000;3\n", "1 234,5;2\n2 000;3\n"]
)
def test_thousands(rows_of, text):
    assert rows_of(text.encode(), 2).tolist() == [[1234.5, 2], [2000, 3]]


def test_the_header_can_be_declared(rows_of):
    assert rows_of(b"5,9\n1,2\n", 1, options=["--header"]).tolist() == [[1, 2]]
    assert len(rows_of(b"0,1\n2.5,3.5\n", 2, options=["--no-header"])) == 2


def test_the_decimal_mark_can_be_declared(rows_of):
    text = b"1.200;3,400\n"
    assert rows_of(text, 1, options=["--decimal", "comma"]).tolist() == [[1200, 3.4]]
    assert rows_of(text, 1, options=["--decimal", "point"]).tolist() == [[1.2, 3400]]


def test_one_column_from_pandas(rows_of):
    assert rows_of(b"0\n1.5\n2.5\n3.5\n").tolist() == [[1.5], [2.5], [3.5]]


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
        (b"1,2\n#DIV/0!,4\n", "line 2, column 1: '#DIV/0!' is not a number"),
        (b"1\t\t3\n\t5\t6\n", "every row has a blank"),
        (b"x,y\n1,5%\n2,6%\n", "line 2, column 2: '5%' is a percentage"),
        (b"a,b\nc,d\n", "--metric gower takes text"),
        (b"5000000000 3\n1 2 3\n", "promises 5000000000 rows, but there are 1"),
        (b"x;y\n950;2\n1.200;4\n", "decimals or thousands"),
        (gzip.compress(b"1,2\n")[:-1], "the gzip file is cut off"),
        (b"PK\3\4", "save the sheet as CSV"),
        (b"Sales\n1,2\n", "decimals or separate columns"),
        (b"1 2\ninf 4\n", "line 2, column 1: 'inf' is not a finite number"),
        (b"1;2\n1,234;4\n", "decimals or thousands"),
        (b"1,5;2\n1.234;4\n", "decimals or thousands"),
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


def safetensors(**tensors):
    header, data = {}, b""
    for name, (dtype, shape, values) in tensors.items():
        offsets = [len(data), len(data := data + values)]
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": offsets}
    text = json.dumps({"__metadata__": {"format": "pt"}, **header}).encode()
    return struct.pack("<Q", len(text)) + text + data


BYTES = np.array([[1, 200], [3, 0], [100, 4]], "u1")
FLOATS = BYTES.astype("f4")
VECTOR_FILES = {
    "x.fvecs": b"".join(struct.pack("<I", 2) + row.tobytes() for row in FLOATS),
    "x.bvecs": b"".join(struct.pack("<I", 2) + row.tobytes() for row in BYTES),
    "x.fbin": struct.pack("<2I", 3, 2) + FLOATS.tobytes(),
    "x.u8bin": struct.pack("<2I", 3, 2) + BYTES.tobytes(),
    "x-idx3-ubyte": struct.pack(">HBB3I", 0, 8, 3, 3, 1, 2) + BYTES.tobytes(),
    "x-idx2-float": struct.pack(">HBB2I", 0, 13, 2, 3, 2) + FLOATS.astype(">f4").tobytes(),
    "x.safetensors": safetensors(w=("BF16", [3, 2], FLOATS.view("u2")[:, 1::2].tobytes())),
}


@pytest.mark.parametrize("name", VECTOR_FILES)
def test_vector_files(rows_of, error_of, name):
    contents = VECTOR_FILES[name]
    assert (rows_of(contents, name=name) == BYTES).all()
    assert (rows_of(gzip.compress(contents), name=name + ".gz") == BYTES).all()
    assert (rows_of(contents, name=name, options=["--ignore", 0]) == BYTES[:, 1:]).all()
    assert "cut off" in error_of(contents[:-1], name)


def test_a_tensor_by_name(rows_of, error_of):
    contents = safetensors(a=("U8", [1, 1], b"x"), b=("F32", [3, 2], FLOATS.tobytes()))
    assert (rows_of(contents, name="x.safetensors", options=["--tensor", "b"]) == BYTES).all()
    assert "--tensor. The longest are\n  b (3 rows)" in error_of(contents, "x.safetensors")


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("x.fbin", b"\xff" * 4 + b"\xff\xff\xff\0", "cut off"),
        ("x.fbin", b"\xff" * 8, "4294967295 columns"),
        ("x.fvecs", b"\xff" * 9, "cut off"),
        ("x.bvecs", b"\1\0\0\0a\2\0\0\0ab", "row 1 has 2 values, but row 0 has 1"),
        ("x", b"\0\0\x08\3" + b"\xff" * 12, "longer than the limit"),
        ("x.safetensors", b"\xff" * 9, "above the limit"),
        ("x.safetensors", safetensors(w=("F32", [2**62, 4], b"")), "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_header_that_promises_too_much(error_of, name, contents, message):
    assert message in error_of(contents, name)


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_rounded_as_python_rounds_them(rows_of, rng, mark):
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-3, 12, 3000)
    cells = [f"{value:.{rng.integers(18)}{rng.choice(list('fffe'))}}" for value in values]
    text = ";".join(cells).replace(".", mark)
    assert rows_of(text.encode(), 1).tolist() == [list(map(float, cells))]
