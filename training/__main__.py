"""Generate examples, train the judge, write it into the package, and score it on unseen sets."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from autok.methods.auto.candidates.agreement import Agreement
from autok.methods.auto.judge.network import consult
from autok.numeric.arrays import Floats
from training.examples import Example, make_example
from training.generators import SETS
from training.network import is_learnable, train

WEIGHTS = Path(__file__).parents[1] / "src/autok/methods/auto/judge/weights.npz"
HELD_OUT = 500


def print_scores(ensemble: list[dict[str, Floats]], examples: Sequence[Example]) -> None:
    """Of the judge alone: its favourite, unless it holds one group the likelier."""
    by_kind = defaultdict(list)
    for example in filter(is_learnable, examples):
        agreement = Agreement(example.together.astype(np.float32))
        verdict = consult(ensemble, example.features.astype(np.float32), agreement)
        winner, divided = verdict.preference.argmax(), verdict.structureless < 0.5
        right = (example.counts[winner] if divided else 1) == example.true_k
        scores = example.rand[winner] * divided, example.rand.max(), right
        by_kind[example.kind].append(scores)
        by_kind["all with groups" if example.true_k > 1 else "all with one group"].append(scores)
    print("| kind | sets | ARI | best candidate | K right |\n| --- | --- | --- | --- | --- |")
    for kind, scores in sorted(by_kind.items()):
        rand, best, right = np.mean(scores, axis=0)
        print(f"| {kind} | {len(scores)} | {rand:.3f} | {best:.3f} | {right:.0%} |")


def without(example: Example, patterns: Sequence[str]) -> Example:
    kept = [not any(fnmatch(name, pattern) for pattern in patterns) for name in example.names]
    return example._replace(features=example.features[:, kept])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--sets", type=int, default=SETS)
    parser.add_argument("--epochs", type=int, default=16)
    parser.add_argument("--networks", type=int, default=4)
    parser.add_argument("--keep", type=Path, help="a folder for the examples; empty it if auto has changed")
    parser.add_argument(
        "--without", nargs="+", help="an ablation: leave out these features, and write nothing"
    )
    args = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        made = list(pool.map(partial(make_example, folder=args.keep), range(args.sets), chunksize=50))
    if args.without:
        made = [example and without(example, args.without) for example in made]
    unseen, seen = ([e for e in part if e] for part in (made[:HELD_OUT], made[HELD_OUT:]))
    ensemble = [train(seen, args.epochs, seed) for seed in range(args.networks)]
    if not args.without:
        stacked = {
            name: np.stack([each[name] for each in ensemble]).astype(np.float16) for name in ensemble[0]
        }
        np.savez_compressed(WEIGHTS, allow_pickle=False, features=np.array(seen[0].names), **stacked)
    print_scores(ensemble, unseen)


if __name__ == "__main__":
    main()
