"""English text, through the sentence model."""

import json
import os
import select
import socket
import subprocess
import sys
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from autok import AutokError, InputError, Model, Spec
from autok.errors import LimitError
from autok.monitor import Monitor
from autok.numeric.parallel import core_allowance
from autok.pipeline import check, cluster
from autok.tables import as_table, prepare, read_table
from autok.tables.encode.embeddings.base import MOST_TEXTS
from autok.tables.encode.embeddings.sentences import SentenceEncoding
from autok.text import embedder
from autok.text.embedder import Embedder, load_embedder
from autok.text.model_files import DEFAULT_MODEL, find_model
from tests.text.corpora import ENGLISH, OTHER_LANGUAGES, corpus, questions


def run(data, on_progress=None, **fields):
    return cluster(as_table(data), Spec(**{"method": "kmeans", "k": 4} | fields), on_progress)


def notes(result):
    return {note.code: note.message for note in result.notes}


@pytest.fixture(scope="module")
def fitted():
    return run(questions()[0])


def test_topics_are_found_and_named(fitted):
    (frame, topics), result = questions(), fitted.result
    assert adjusted_rand_score(topics, result.labels) > 0.95
    assert result.columns == result.source_columns == ["question"]
    for each in result.clusters:
        row = each.typical_row.row - 1
        assert set(each.description.split(", ")) == set(ENGLISH[0][topics[row]].split())
        assert each.description == ", ".join(each.keywords[:4])
        assert each.typical_texts[0] == frame["question"][row]
        assert len(set(each.typical_texts)) == 3
    assert "question[" not in result.model_dump_json()


def test_a_text_gets_one_vector_whatever_its_company_and_the_cores(fitted):
    frame, model = questions()[0], Model.model_validate_json(fitted.model.model_dump_json())
    with core_allowance(lambda: 1):
        alone = [model.encoder.encode(as_table(frame[row]))[0][0] for row in range(0, 160, 8)]
    assert np.array_equal(alone, fitted.labelling.problem.features.values[::8])
    assert model.predict(frame.reverse()).labels.tolist() == fitted.result.labels[::-1]


def test_fixed_ranges_give_nearly_the_vectors_of_the_model_as_it_is_published(monkeypatch):
    texts = [*corpus(each=3)[0], "ok", "ERROR 0x80070005 !!!", "東京 😀 naïve", "the parcel is late " * 50]
    fixed = load_embedder().embed(texts)
    monkeypatch.setattr(embedder, "with_fixed_ranges", lambda network, _: network)
    published = Embedder(find_model(DEFAULT_MODEL))
    cosines = [published.embed([text])[0] @ vector for text, vector in zip(texts, fixed, strict=True)]
    assert np.mean(cosines) > 0.985
    assert 0.95 < min(cosines) < 1 - 1e-4  # either rounding moves a text of one word by 0.03


def test_empty_texts_have_no_cluster_and_copies_are_embedded_once(fitted, monkeypatch):
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    texts = corpus()[0]
    empty = [None, "", " \n", "N/A", "???"]
    result = run(
        {"text": [*empty, *texts, *texts, *(f" {text.replace(' ', '  ')}" for text in texts)]}
    ).result
    assert sorted(embedded) == sorted(texts)
    assert result.labels[:5] == [-1] * 5
    assert result.labels[5:165] == result.labels[165:325] == result.labels[325:]
    assert fitted.model.predict({"question": empty}).labels.tolist() == [-1] * 5


def test_a_long_text_is_cut_with_a_note():
    texts = [*corpus(each=5)[0], "the parcel is late " * 50_000, "!a" * 500]
    result = run({"text": texts}).result
    assert "in 1 row, only the first 1,000 characters of 'text'" in notes(result)["text_truncated"]
    assert min(result.labels) == 0
    assert max(len(text) for each in result.clusters for text in each.typical_texts) <= 200


def test_progress_rises_through_embedding_and_a_callback_stops_it(monkeypatch):
    seen, frame = [], {"text": corpus()[0]}
    monkeypatch.setattr(SentenceEncoding, "step", sum(map(len, frame["text"])) * 2 // 3)
    run(frame, seen.append)
    assert [each.stage for each in seen].count("embedding") == 2
    assert [each.fraction for each in seen] == sorted(each.fraction for each in seen)
    with pytest.raises(AutokError, match="stopped while it embedded"):
        run(frame, lambda progress: progress.stage == "embedding" and progress.fraction > 0)


def test_embedding_does_not_use_up_the_time_limit():
    monitor = Monitor(time_limit=60)
    prepare(as_table(corpus(each=2)[0]), Spec(), monitor=monitor)
    assert monitor.time_limit > 60


def test_a_folder_serves_and_a_saved_model_refuses_another_embedder(fitted, model_folder, monkeypatch):
    frame = questions()[0]
    assert fitted.model.predict(frame).labels.tolist() == fitted.result.labels
    assert str(model_folder.parent) not in run(frame.head(20)).model.model_dump_json()
    other = model_folder.rename(model_folder.with_name("other"))
    tokenizer = json.loads((other / "tokenizer.json").read_text())
    tokenizer["normalizer"]["lowercase"] = False
    (other / "tokenizer.json").write_text(json.dumps(tokenizer))
    monkeypatch.setenv("AUTOK_TEXT_MODEL", str(other))
    with pytest.raises(InputError, match=r"needs the text model 'Xenova/all-MiniLM-L6-v2'.*this is 'other'"):
        fitted.model.predict(frame)


def test_a_model_with_a_multilingual_vocabulary_takes_other_languages(model_folder):
    tokenizer = json.loads((model_folder / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    vocabulary |= {f"unused{index}": index for index in range(len(vocabulary), 110_000)}
    (model_folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    found = notes(run(corpus(OTHER_LANGUAGES["German"], each=5)[0]).result)
    assert "text_embedded" in found
    assert not found.keys() & {"text_by_words", "text_languages_mixed"}


def test_a_damaged_model_is_named(model_folder):
    (model_folder / "onnx/model_quantized.onnx").write_text("a page that says: not found")
    with pytest.raises(InputError, match=r"'copy' is damaged.*AUTOK_TEXT_MODEL"):
        run(questions()[0])


def test_checking_needs_no_model_and_running_says_what_to_set(no_model):
    table = as_table(questions()[0])
    check(table, Spec())
    with pytest.raises(InputError, match="160 rows cannot form 200 clusters"):
        check(table, Spec(k=200))
    with pytest.raises(InputError, match=r"has no text model\. Set AUTOK_TEXT_MODEL"):
        cluster(table, Spec())


def test_too_many_rows_are_refused_at_once(no_model):
    table = as_table(pl.DataFrame({"text": pl.repeat("the same few words", MOST_TEXTS + 1, eager=True)}))
    with pytest.raises(LimitError, match="1,000,000"):
        check(table, Spec(roles={"text": "text"}))


def test_offline_a_table_of_numbers_loads_nothing_and_text_says_what_to_set(tmp_path):
    code = """if True:
        import sys
        from autok import Spec
        from autok.pipeline import cluster
        from autok.tables import as_table

        table = as_table({"x": [1.5, 2.5, 8.5, 9.5], "note": [f"this is the {n}th remark" for n in range(4)]})
        cluster(table, Spec(method="kmeans"))
        assert not {"onnxruntime", "tokenizers", "huggingface_hub", "py3langid"} & set(sys.modules)
        cluster(table, Spec(method="kmeans", columns=["note"]))
    """
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    last = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True).stderr
    assert "could not be fetched" in last.splitlines()[-1]
    assert "Set AUTOK_TEXT_MODEL to a folder" in last.splitlines()[-1]


def test_a_cached_model_is_found_without_asking_the_hub(tmp_path):
    cache = find_model(DEFAULT_MODEL).tokenizer.parents[3]
    code = "from autok.text.model_files import DEFAULT_MODEL, find_model; find_model(DEFAULT_MODEL)"
    with socket.create_server(("127.0.0.1", 0)) as hub:
        endpoint = f"http://127.0.0.1:{hub.getsockname()[1]}"
        environment = {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(cache)}
        environment["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
        assert not select.select([hub], [], [], 0)[0]


def test_embedding_starts_no_telemetry(model_folder, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    environment = {name: os.environ.get(name, "") for name in ("AUTOK_TEXT_MODEL", "PYTHONPATH")}
    code = "from autok.text.embedder import load_embedder; load_embedder()"
    subprocess.run([sys.executable, "-c", code], env=environment | {"HOME": str(home)}, check=True)
    assert list(home.iterdir()) == []


SENTENCES = corpus(each=15)[0]
COLUMNS = {
    "id": list(range(60)),
    "n": list(range(60)),
    "title": SENTENCES,
    "body": SENTENCES[::-1],
    "stock": SENTENCES[:12] * 5,
    "name": [f"Ann Mary Lee{n}" for n in range(60)],
    "product": [f"{first} {second}" for first, second in permutations(" ".join(ENGLISH[0]).split()[:9], 2)][
        :60
    ],
    "amount": np.linspace(0.5, 9, 60).tolist(),
    "plan": ["gold", "basic"] * 30,
    "region": ["north", "south", "east"] * 20,
}


@pytest.mark.parametrize(
    ("columns", "fields", "texts", "said"),
    [
        ("id title", {}, "title", "clustered by its meaning"),
        ("n title", {}, "title", "'n' is left out: it counts the rows"),
        ("name title product body", {}, "title body", "'title', 'body' are read as one text"),
        ("id product", {}, "product", "clustered by its meaning"),
        ("id stock", {}, "stock", "clustered by its meaning"),
        ("title plan", {}, "title", "'plan' describes the clusters but does not form them: the text alone"),
        ("title amount", {"roles": {"title": "text"}}, "title", "'amount' is left out: the text alone"),
        ("title amount", {"columns": ["title", "amount"]}, "title", "'amount' is left out: the text alone"),
        ("title body amount", {"columns": ["body"]}, "body", "clustered by its meaning"),
        ("title amount", {"weight": "amount"}, "title", "clustered by its meaning"),
        ("title amount", {}, "", "'title' does not form the clusters"),
        ("title plan region", {}, "", "'title' does not form the clusters"),
        ("product amount", {"columns": ["product", "amount"]}, "", "'product' is read as a category"),
    ],
)
def test_which_text_is_clustered(columns, fields, texts, said):
    table = as_table({name: COLUMNS[name] for name in columns.split()})
    encoder, features = prepare(table, Spec(**fields), monitor=Monitor())
    assert [table.names[p] for p in encoder.positions if encoder.embedding] == texts.split()
    assert any(said in note.message for note in features.notes)


@pytest.mark.parametrize(
    "above", ["Help desk\n\n", "Exported: today\n# Source: desk\n\n", "sep=,\n", "```csv\n"]
)
def test_titles_above_one_column_are_no_texts(above):
    table = read_table((above + "\n".join(["question", *SENTENCES])).encode())
    assert (table.names, table.column(0).to_list()) == (["question"], SENTENCES)


def test_a_file_of_one_column_may_leave_its_commas_unquoted():
    texts = ["Hello, where is my parcel?", "I want 2 refunds; now", "Reset it, please, today", *SENTENCES]
    for lines in (texts, texts[::-1]):
        table = read_table("\n".join(["question", *lines]).encode())
        assert (table.names, table.column(0).to_list()) == (["question"], lines)
    encoder = prepare(table, Spec())[0]
    assert encoder.read(b"question\nrefund 12\n").column(0).to_list() == ["refund 12"]
