"""Times nucleate beside its rivals in one run, and prints time, ratio and loss."""

import argparse
import statistics
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import nucleate
import suites
from contestants import rivals
from inputs import MNIST, Input, blobs, gpt2_tokens, shifted_mnist, uniform

Measurement = tuple[Input, Callable[[suites.Case], float | None]]

PAPER_LOSSES = [
    (uniform(100, 8, 10), 3218.7),
    (uniform(1000, 16, 500), 29366.9),
    (uniform(10_000, 64, 600), 4060770.0),
    (uniform(50_000, 128, 800), 4.73e7),
    (uniform(100_000, 256, 1000), 2.00e8),
    (uniform(500_000, 1024, 1000), 4.20e9),
]


def measurements(mnist: Path) -> dict[str, list[Measurement]]:
    fits = [data for data, _ in PAPER_LOSSES]
    fits += [uniform(1_000_000, 16, 16), blobs(200_000, 32, 100), gpt2_tokens(1024)]
    if mnist.exists():
        fits.append(shifted_mnist(mnist, 1000))
    else:
        print(f"Skipping MNIST: {mnist} is absent; see --mnist.")
    passes = [uniform(100_000, 256, 1000), uniform(100_000, 1024, 1000)]
    single_rows = [uniform(100, 8, 10), uniform(10_000, 256, 1000)]
    seedings = [uniform(20_000, 16, 1000), blobs(100_000, 2, 1000), uniform(100_000, 256, 1000)]
    everyday = [
        blobs(150, 4, 3),
        blobs(5000, 10, 8),
        blobs(1_000_000, 3, 16),
        blobs(50_000, 384, 50),
    ]
    return {
        # First, so that no rival has raised the peak memory.
        "paper": [(data, partial(suites.paper, published=value)) for data, value in PAPER_LOSSES],
        "lloyd": [(data, suites.lloyd) for data in fits],
        "predict": [(data, suites.predict) for data in passes],
        "one-row": [(data, partial(suites.predict, rows=1)) for data in single_rows],
        "seeding": [(data, suites.seeding) for data in seedings],
        "defaults": [(data, suites.defaults) for data in everyday],
    }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help="paper, lloyd, predict, one-row, seeding, defaults (default: all)"
    )
    parser.add_argument("--only", default="", help="only inputs whose name contains this")
    parser.add_argument("--rival", default="", help="only rivals whose name contains this")
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    parser.add_argument("--slow", action="store_true", help="include 500,000 x 1024")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mnist", type=Path, default=MNIST, help="t10k-images-idx3-ubyte.gz")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    warnings.simplefilter("ignore")  # Rivals warn when a heat stops them early.
    known = measurements(args.mnist)
    if unknown := set(args.suites) - set(known):
        raise SystemExit(f"unknown suites: {', '.join(sorted(unknown))}")
    print(f"nucleate {nucleate.__version__} on {nucleate.instruction_sets()[0]}, {args.dtype}")
    field = {name: fit for name, fit in rivals(args.dtype).items() if args.rival in name}
    for suite in args.suites or known:
        ratios = []
        for data, measure in known[suite]:
            if args.only not in data.name or (data.slow and not args.slow):
                continue
            print(f"{suite}: {data.name}", flush=True)
            rng = np.random.default_rng(args.seed)
            X = data.load(rng).astype(args.dtype, copy=False)
            if ratio := measure(suites.Case(X, data.k, rng, args.rounds, field)):
                ratios.append(ratio)
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"{suite}: {mean:.1f}x the fastest rival in geometric mean\n", flush=True)


if __name__ == "__main__":
    main()
