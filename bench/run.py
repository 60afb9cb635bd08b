"""Times nucleate beside its rivals in one run, and prints time, ratio and loss."""

import argparse
import statistics
import warnings
from pathlib import Path

import numpy as np

import default_suites
import file_suites
import gpu_suites
import kmeans_suites
import large_suites
import medoid_suites
import nucleate
import subcluster_suites
import sweep
from case import Case, Measurement
from inputs import PUBLIC_DATA


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help="an unknown name lists them (default: all)")
    parser.add_argument("--only", default="", help="only inputs whose name contains this")
    parser.add_argument("--rival", default="", help="only rivals whose name contains this")
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    parser.add_argument("--device", default="auto", help="for the suites paper and medoid-paper")
    parser.add_argument("--slow", action="store_true", help="include 500,000 x 1024")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=PUBLIC_DATA, help="the public data sets")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    warnings.simplefilter("ignore")  # Rivals warn when a heat stops them early.
    known: dict[str, list[Measurement]] = {}
    for module in (
        kmeans_suites,
        default_suites,
        subcluster_suites,
        medoid_suites,
        file_suites,
        large_suites,
        sweep,
        gpu_suites,
    ):
        known |= module.suites(args.data)
    if unknown := set(args.suites) - set(known):
        raise SystemExit(f"unknown suites: {', '.join(unknown)}; there are {', '.join(known)}")
    print(f"nucleate {nucleate.__version__} on {nucleate.instruction_sets()[0]}, {args.dtype}")
    for suite in args.suites or known:
        ratios = []
        for data, measure in known[suite]:
            if args.only not in data.name or (data.slow and not args.slow):
                continue
            print(f"{suite}: {data.name}", flush=True)
            rng = np.random.default_rng(args.seed)
            try:
                X = data.load(rng).astype(args.dtype, copy=False)
            except FileNotFoundError as error:
                print(f"  skipped: {error.filename} is absent; see --data")
                continue
            ratios.append(measure(Case(X, data.k, rng, args.rounds, args.rival, args.device)))
        if reached := [ratio for ratio in ratios if ratio]:
            mean = statistics.geometric_mean(reached)
            unmatched = f", but for {ratios.count(0)} inputs unmatched" * (0 in ratios)
            print(f"{suite}: {mean:.1f}x the fastest rival in geometric mean{unmatched}\n")


if __name__ == "__main__":
    main()
