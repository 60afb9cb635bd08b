"""Draws the output of `scripts/bench sweep`: plot_sweep.py OUTPUT.txt PICTURE.svg"""

import re
import statistics
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

CASE = re.compile(r"([\d.]+)x .* loss +\S+%  ([\w -]+):")
TICKS = [0.25, 0.5, 1, 2, 5, 10, 20, 50, 100]


def main() -> None:
    ratios: dict[str, list[float]] = defaultdict(list)
    for ratio, task in CASE.findall(Path(sys.argv[1]).read_text()):
        ratios[task].append(float(ratio))
    means = {task: statistics.geometric_mean(own) for task, own in ratios.items()}
    tasks = sorted(means, key=means.__getitem__)

    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "nucleate", "font.size": 9}
    figure, axes = plt.subplots(figsize=(7.5, 5), layout="constrained")
    for place, task in enumerate(tasks):
        axes.plot(ratios[task], [place] * len(ratios[task]), "o", color="C0", alpha=0.35, mew=0)
        axes.plot(means[task], place, "|", color="black", ms=14, mew=2)
    axes.axvline(1, color="grey", lw=1)
    axes.set_xscale("log")
    axes.set_xticks(TICKS, [f"{tick:g}x" for tick in TICKS])
    axes.set_yticks(range(len(tasks)), [f"{task}, {means[task]:.1f}x" for task in tasks])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(
        "Speed against the fastest rival. Dots are random inputs; bars, geometric means"
    )
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
