"""Draws loss against time from the output of the suite `frontier`."""

import argparse
import re
from pathlib import Path

import matplotlib.pyplot as plt

Points = dict[str, tuple[float, float]]

MARKERS = {
    "scikit-learn": "s",
    "Faiss": "^",
    "e-means": "v",
    "SuperKMeans": "x",
    "RaBitQKMeans": "P",
    "QGKMeans": "D",
}


def read(output: str) -> dict[str, Points]:
    """The seconds and the loss of each contestant, by input."""
    inputs = re.findall(r"^frontier: (.*, k .*)\n((?:(?!frontier).*\n)+)", output, re.MULTILINE)
    row = re.compile(r"  (.*?) +([\d.]+) s  loss (\S+)")
    return {
        title: {name: (float(seconds), float(loss)) for name, seconds, loss in row.findall(rows)}
        for title, rows in inputs
    }


def draw(inputs: dict[str, Points], path: Path) -> None:
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "nucleate", "font.size": 8}
    figure, grid = plt.subplots(len(inputs) // 3 + 1, 3, figsize=(10, 10), layout="constrained")
    handles = {}
    for axes, (title, points) in zip(grid.flat, inputs.items(), strict=False):
        least = min(loss for _, loss in points.values())
        for family, marker in {"nucleate": "o-", **MARKERS}.items():
            own = [point for name, point in points.items() if name.startswith(family)]
            excess = [100 * (loss / least - 1) for _, loss in own]
            (handles[family],) = axes.plot([seconds for seconds, _ in own], excess, marker)
        axes.set(title=title, xscale="log", xlabel="seconds", ylabel="% above the least loss")
        axes.set_yscale("symlog", linthresh=0.1)
        axes.set_ylim(-0.02, 200 * (max(loss for _, loss in points.values()) / least - 1))
        axes.xaxis.set_minor_formatter("")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_major_formatter("{x:g}")
    for axes in grid.flat[len(inputs) :]:
        axes.axis("off")
    labels = ["nucleate: low, medium, high", *MARKERS]
    grid.flat[-1].legend(handles.values(), labels, loc="center")
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    draw(read(args.output.read_text()), args.picture)
