"""Text through the service and the estimator, with no setting."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import homogeneity_score

from autok import AutoCluster, Spec
from autok.pipeline import check, cluster
from autok.tables import as_table
from tests.text.corpora import ENGLISH, OTHER_LANGUAGES, corpus, questions


def test_a_csv_of_questions_sent_by_the_readmes_curl_comes_back_as_named_topics(service, tmp_path):
    frame, topics = questions()
    frame.write_csv(tmp_path / "questions.csv")
    curl = re.search(r"(?m)^curl .*", (Path(__file__).parents[2] / "README.md").read_text())[0]
    curl = re.sub(r"@\S+", "@questions.csv", curl).replace("http://127.0.0.1:8000", service.url)
    job = json.loads(subprocess.check_output(curl, shell=True, cwd=tmp_path))
    result = job["result"]
    assert result["k"] == 4
    assert homogeneity_score(topics, result["labels"]) > 0.95
    named = {frozenset(each["description"].split(", ")) for each in result["clusters"]}
    assert named == {frozenset(topic.split()) for topic in ENGLISH[0]}
    new = service.http.post(
        f"/jobs/{job['id']}/predict", json={"data": [{"question": "Where is my package?"}]}
    )
    assert "parcel" in result["clusters"][new.json()["labels"][0]]["keywords"]


def test_the_estimator_takes_a_list_of_texts_and_a_sparse_matrix():
    texts, topics = corpus()
    matrix = TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts)
    assert matrix.shape[1] > 100
    for data in (texts, matrix):
        model = AutoCluster().fit(data)
        assert model.n_clusters_ > 1
        assert model.predict(data[:20]).tolist() == model.labels_[:20].tolist()
    assert homogeneity_score(topics, AutoCluster().fit_predict(texts)) > 0.95


@pytest.mark.parametrize("language", [ENGLISH, OTHER_LANGUAGES["German"]])
def test_a_later_run_keeps_the_topics_numbers(language):
    first = cluster(as_table({"text": corpus(language)[0]}), Spec())
    later = as_table({"id": list(range(len(first.result.labels))), "text": corpus(language, seed=1)[0]})
    check(later, Spec(), previous=first.model)
    result = cluster(later, Spec(), previous=first.model).result
    assert result.changes.kept_share > 0.9
    assert all(each.keywords for each in result.clusters)
