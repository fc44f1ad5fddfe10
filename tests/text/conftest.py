"""The real text model, which is downloaded once."""

import shutil

import pytest

from autok.text.model_files import DEFAULT_MODEL, find_model


@pytest.fixture
def model_folder(tmp_path, monkeypatch):
    """A copy of the model, which AUTOK_TEXT_MODEL names."""
    files, folder = find_model(DEFAULT_MODEL), tmp_path / "copy"
    (folder / "onnx").mkdir(parents=True)
    shutil.copy(files.tokenizer, folder)
    shutil.copy(files.network, folder / "onnx")
    monkeypatch.setenv("AUTOK_TEXT_MODEL", str(folder))
    return folder


@pytest.fixture
def no_model(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOK_TEXT_MODEL", str(tmp_path))
