import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.synthetic_titles import titles
from e2l import InputError, ner
from e2l.ner import Settings
from e2l.ner.encoders.network import BertNetwork

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
SIZES = {"vocab_size": 50, "num_hidden_layers": 2, "num_attention_heads": 2, "hidden_size": 16}


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta", "mpnet"])
def test_numpy_agrees_with_transformers(family, tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, initializer_range=0.2, **SIZES)
    model = transformers.AutoModelForMaskedLM.from_config(config).eval()
    model.save_pretrained(tmp_path)
    ids = np.random.default_rng(0).integers(3, 50, (2, 200))
    real = np.arange(200) < np.array([[200], [7]])
    with torch.no_grad():
        wanted = model(torch.tensor(ids), torch.tensor(real).long(), output_hidden_states=True)
    config = json.loads((tmp_path / "config.json").read_text())
    layers = BertNetwork.read(config, tmp_path / "model.safetensors").layers(ids, real)
    for ours, theirs in zip(layers, wanted.hidden_states[1:], strict=True):
        assert np.abs(ours - theirs.numpy())[real].max() < 0.01


def test_an_encoder_needs_no_torch():
    program = f"""
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
from benchmarks.synthetic_titles import titles
from e2l import ner
tagger, gold = ner.train(titles(40), ner.Settings(encoders=({SMALL!r},))), titles(40, seed=1)
print(tagger.settings.tagger, ner.score(tagger.tag([e.text for e in gold]), gold)["(all)"].f1 > 0.8)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["encoder", "True"], done.stderr


def test_another_kind_of_encoder_runs_on_torch(tmp_path):
    transformers = pytest.importorskip("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL)
    config = transformers.AlbertConfig(
        **SIZES | {"vocab_size": len(tokenizer)}, intermediate_size=8
    )
    for part in tokenizer, transformers.AlbertModel(config):
        part.save_pretrained(tmp_path)
    tagger = ner.train(titles(40), Settings(encoders=(str(tmp_path),)))
    assert len(tagger.tag(["Mira - Oak Road (Live)"])[0].tags) == 3


def test_a_folder_without_a_model_says_what_to_do(tmp_path):
    with pytest.raises(InputError, match="choose the tagger light"):
        ner.train(titles(3), Settings(encoders=(str(tmp_path),)))


@pytest.mark.parametrize(
    ("texts", "english"),
    [
        (["The pump in the cellar is leaking", "Café Müller is on the corner"], True),
        (["Mira - Oak Road", "Tam Reed", "Elm Lane by Ana de Vries", "Blue Note"], True),
        (["Die Pumpe in der Halle ist undicht", "Was ist ein Server?"], False),
        (["La pompe de la cave fuit"], False),
        (["Насос протекает"], False),
        (["泵漏水了"], False),
    ],
)
def test_the_encoder_follows_the_language(texts, english):
    (encoder,) = Settings().for_texts(texts).encoders
    assert ("multilingual" not in encoder) == english
    assert Settings(encoders=("mine",)).for_texts(texts).encoders == ("mine",)
    assert Settings("light").for_texts(texts).encoders == ()
