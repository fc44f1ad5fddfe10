"""Short texts from a CSV file to named topics, beside the steps that BERTopic takes."""

import numpy as np

from benchmarks.speed.measuring import isolated, measured
from benchmarks.speed.table import Row, growth_row

TOPICS, TOPIC_WORDS, BATCH = 60, 25, 32
WARMING_ROWS = 4200  # UMAP compiles its approximate search only past 4,096 rows
_OPENINGS = [
    "How do I",
    "Why does the",
    "What is the best",
    "Is there a",
    "I have a question about",
    "Help with",
]


def texts(setting):
    rows = setting.scaled(20_000)
    path, tenth, warm_up = (setting.scratch / f"{name}.csv" for name in ("texts", "tenth", "warm-up"))
    truth = isolated(write_texts, {path: rows, tenth: rows // 10, warm_up: WARMING_ROWS})[path]
    (ours, labels), (theirs, peer_labels) = (isolated(_warm, run, path, warm_up) for run in (_autok, _peer))
    (k, ari), (peer_k, peer_ari) = (_judged(truth, each) for each in (labels, peer_labels))
    work = f"{rows:,} short texts, from CSV to named topics"
    yield Row(
        work,
        ours,
        f"the same model in batches of {BATCH}, UMAP and HDBSCAN",
        theirs,
        at_least=3,
        checks=f"K {k} of {TOPICS}, ARI {ari:.3f}; the peer K {peer_k}, ARI {peer_ari:.3f}",
        checks_hold=ari >= peer_ari,
    )
    yield growth_row(work, ours, isolated(_warm, _autok, tenth, tenth)[0], rows // 10)


def write_texts(sizes):
    """Topics of uneven size. Each is the words nearest in meaning to one, and a text has a few of them."""
    import polars as pl
    from tokenizers import Tokenizer

    from autok.text.embedder import load_embedder
    from autok.text.model_files import DEFAULT_MODEL, find_model

    vocabulary = Tokenizer.from_file(find_model(DEFAULT_MODEL).tokenizer).compile().get_vocab()
    words = [word for word in sorted(vocabulary, key=vocabulary.get) if word.isalpha() and len(word) > 3]
    words, rng = np.array(words[500:6500]), np.random.default_rng(0)
    vectors = load_embedder().embed(words.tolist())
    own = np.argsort(-vectors[rng.choice(len(words), TOPICS, replace=False)] @ vectors.T)[:, :TOPIC_WORDS]
    shares = 1 / np.arange(5, 5 + TOPICS)
    truths = {}
    for path, rows in sizes.items():
        truths[path], lines = rng.choice(TOPICS, rows, p=shares / shares.sum()), []
        for topic in truths[path]:
            chosen = [
                *rng.choice(own[topic], rng.integers(3, 7)),
                *rng.choice(len(words), rng.geometric(0.3)),
            ]
            lines.append(f"{rng.choice(_OPENINGS)} {' '.join(words[rng.permutation(chosen)])}?")
        pl.DataFrame({"question": lines}).write_csv(path)
    return truths


def _warm(run, path, warm_up):
    run(warm_up)
    return measured(lambda: run(path))


def _autok(path):
    from autok import AutoCluster
    from autok.tables import read_table

    return AutoCluster().fit(read_table(path)).labels_


def _peer(path):
    """Noise joins the nearest cluster, which raises its score. It is spared naming the topics."""
    import onnxruntime
    import polars as pl
    from sklearn.cluster import HDBSCAN
    from sklearn.preprocessing import normalize
    from tokenizers import Padding, Tokenizer
    from umap import UMAP

    from autok.text.model_files import DEFAULT_MODEL, find_model

    files, lines = find_model(DEFAULT_MODEL), pl.read_csv(path)["question"].to_list()
    tokenizer, session = (
        Tokenizer.from_file(files.tokenizer).compile(),
        onnxruntime.InferenceSession(files.network),
    )
    vectors = []
    for start in range(0, len(lines), BATCH):
        batch = tokenizer.encode_batch(lines[start : start + BATCH], padding=Padding())
        ids, mask = np.array([each.ids for each in batch]), np.array([each.attention_mask for each in batch])
        tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors.append(normalize(np.einsum("btw,bt->bw", tokens, mask.astype(np.float32))))
    vectors = np.vstack(vectors)
    layout = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine").fit_transform(vectors)
    labels = HDBSCAN(min_cluster_size=10, copy=True).fit_predict(layout)
    centres = normalize([vectors[labels == cluster].mean(axis=0) for cluster in range(labels.max() + 1)])
    return np.where(labels >= 0, labels, (vectors @ centres.T).argmax(axis=1))


def _judged(truth, labels):
    from sklearn.metrics import adjusted_rand_score

    return len(np.unique(labels[labels >= 0])), adjusted_rand_score(truth, labels)
