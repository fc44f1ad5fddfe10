"""Generate examples, train the judge, write it into the package, and score it on unseen sets."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from autok.methods.auto.candidates.agreement import Agreement
from autok.methods.auto.judge.network import judge
from training.examples import Example, make_example
from training.network import is_learnable, train

WEIGHTS = Path(__file__).parents[1] / "src/autok/methods/auto/judge/weights.npz"
HELD_OUT = 500


def print_scores(examples: Sequence[Example]) -> None:
    by_kind = defaultdict(list)
    for example in filter(is_learnable, examples):
        agreement = Agreement(example.together.astype(np.float32))
        verdict = judge(dict(zip(example.names, example.features.T, strict=True)), agreement)
        winner, divided = verdict.preference.argmax(), verdict.has_structure
        right = (example.counts[winner] if divided else 1) == example.true_k
        by_kind[example.kind].append((example.rand[winner] * divided, example.rand.max(), right))
    print("| kind | sets | ARI | best candidate | K right |\n| --- | --- | --- | --- | --- |")
    for kind, scores in sorted(by_kind.items()):
        rand, best, right = np.mean(scores, axis=0)
        print(f"| {kind} | {len(scores)} | {rand:.3f} | {best:.3f} | {right:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--sets", type=int, default=10_000)
    parser.add_argument("--epochs", type=int, default=16)
    parser.add_argument("--networks", type=int, default=2)
    args = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        made = list(pool.map(make_example, range(args.sets), chunksize=50))
    unseen, seen = ([e for e in part if e] for part in (made[:HELD_OUT], made[HELD_OUT:]))
    ensemble = [train(seen, args.epochs, seed) for seed in range(args.networks)]
    stacked = {
        name: np.stack([network[name] for network in ensemble]).astype(np.float16) for name in ensemble[0]
    }
    np.savez_compressed(WEIGHTS, allow_pickle=False, features=np.array(seen[0].names), **stacked)
    print_scores(unseen)


if __name__ == "__main__":
    main()
