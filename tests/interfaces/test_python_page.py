"""The examples in docs/python.md run."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_the_examples_run(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text()))
    code, addresses = re.subn(r"http://[\d.:]+", service.url, code)
    assert addresses == 1
    names = {}
    exec(code, names)
    assert names["result"].labels == names["estimator"].labels_.tolist()
