"""Writes a few good inputs for each target, in folders under the one that is named."""

import gzip
import io
import json
import struct
import sys
from pathlib import Path

import numpy as np


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def safetensors(dtype, size):
    tensor = {"dtype": dtype, "shape": [2, 2], "data_offsets": [0, 4 * size]}
    header = json.dumps({"__metadata__": {}, "w": tensor}).encode()
    return struct.pack("<Q", len(header)) + header + bytes(4 * size)


SEEDS = {
    "table": [
        b'Title\n\nid,x,"a, ""b""",when\n1,2.5,"p\nq",2024-01-02\n2,NA,r,2024-01-03\nTotal,2.5,,\n',
        b"\xef\xbb\xbfsep=;\r\nx;y;\r\n1,5;1.234,5;\r\n;;\r\n-2;$3;\r\n",
        b"2 3\nthe 1 2 3\n# 4 5 6\n",
        b"1\t\t2\n3\t4\n",
        b",0,1\n" + b"".join(b"%d,%d,1e3\n" % (i, i) for i in range(11)),
    ],
    "distances": [
        b",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
        b"3\nA\nB b       1\nC         2\n 3\n",
        b"  1 2\n2 1\n3 2 3\n",
        b"0,1,2\n,0,3\n,,0\n",
        b"n,x\n1,1\n2,2\n3,3\n",
    ],
    "model": [path.read_bytes()[:-8] for path in Path(__file__).parents[1].glob("models/*")],
    "gzip": [gzip.compress(b"1,2\n" * 9, mtime=0) * 2],
    "npy": [npy(np.ones((2, 3), dtype, order)) for dtype in ("f4", ">i2") for order in "CF"],
    "idx": [struct.pack(">HBB3I", 0, 8, 3, 2, 2, 2) + bytes(8)],
    "vecs": [struct.pack("<I2f", 2, 1, 2) * 2, struct.pack("<I3B", 3, 1, 2, 3)],
    "bin": [struct.pack("<2I2f", 1, 2, 1, 2), struct.pack("<2I3B", 3, 1, 1, 2, 3)],
    "safetensors": [safetensors("F32", 4), safetensors("BF16", 2)],
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_bytes(seed)
