import json
import shutil

import pytest
from conftest import HATE, KIND, RUDE, SPANISH, run

from hatesieve import Detector, ModelError
from hatesieve.model.folder import SHIPPED


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def test_a_copy_scores_alike(folder, default):
    assert Detector(folder).check(HATE) == default.check(HATE)


@pytest.mark.parametrize(("number", "lacking"), [(1, ["classes", "says_unknown"]), (2, [])])
def test_a_folder_of_an_earlier_format_opens_whole(folder, default, number, lacking):
    texts, path = [HATE, RUDE, KIND, SPANISH], folder / "manifest.json"
    fields = json.loads(path.read_bytes()) | {"format": number}
    if number == 1:
        fields["network_steps"] = ["emoji", "squeeze"]
    for mode in fields["modes"].values():
        del mode["exit_below"]
    path.write_text(json.dumps({key: fields[key] for key in fields if key not in lacking}))
    results = list(Detector(folder).check_many(texts))
    assert [result.label for result in results] == ["hate", "offensive", "clean", "unknown"]
    assert results[:3] == list(default.check_many(texts[:3]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / "manifest.json").unlink(), "no manifest.json"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "damaged"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        (lambda folder: (folder / "network.onnx").write_bytes(b"x"), "network.onnx does not match"),
        (lambda folder: edit_manifest(folder, format=99), "newer hatesieve"),
        (lambda folder: edit_manifest(folder, steps=["rot13"]), "damaged.*rot13"),
        (lambda folder: edit_manifest(folder, window="wide"), "damaged"),
        (lambda folder: edit_manifest(folder, scores=["hate", "offensive"]), "damaged"),
    ],
)
def test_damage_is_named(folder, damage, message):
    damage(folder)
    with pytest.raises(ModelError, match=message):
        Detector(folder)


def test_the_command_line_says_it_in_one_line(folder):
    edit_manifest(folder, format=99)
    done = run("check", "hello", "--model", folder)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
