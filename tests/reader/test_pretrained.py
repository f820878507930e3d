import json
import os
import socket
import subprocess
import sys

import pytest
import transformers

from kgpop import KgpopError
from kgpop.reader.pretrained import exact_name, load_encoder, load_pretrained
from kgpop.settings import DEFAULT_ENCODER


@pytest.fixture
def folder(tmp_path):
    load_pretrained("encoder", DEFAULT_ENCODER, "AutoModel")[1].save_pretrained(tmp_path)
    config = transformers.BertConfig(hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8)
    transformers.BertModel(config).save_pretrained(tmp_path)
    return tmp_path


def edit(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


def test_a_cached_model_is_loaded_without_asking_the_hub():
    load_encoder(DEFAULT_ENCODER)
    code = f"from kgpop.reader.pretrained import load_encoder; load_encoder({DEFAULT_ENCODER!r})"
    with socket.create_server(("127.0.0.1", 0)) as stalled:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{stalled.getsockname()[1]}"}
        subprocess.run([sys.executable, "-c", code], env=os.environ | hub, check=True, timeout=120)
        stalled.setblocking(False)
        with pytest.raises(BlockingIOError):
            stalled.accept()


def test_a_model_records_the_commits_that_it_was_made_with(demo):
    recorded = json.loads((demo.status().model_folder / "revisions.json").read_text())
    assert recorded.keys() == {"encoder", "checker"} and all(len(n.partition("@")[2]) == 40 for n in recorded.values())
    assert exact_name(recorded["encoder"]) == recorded["encoder"] and load_encoder(recorded["encoder"])


def test_a_model_s_own_code_is_not_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit(folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    with pytest.raises(KgpopError, match="custom code"):
        load_encoder(str(folder))
    assert not (folder / "ran").exists()


def test_a_kernel_that_a_model_asks_for_is_not_fetched(folder):
    edit(folder, attn_implementation="kernels-community/flash-attn2")
    model = load_encoder(str(folder))[0]
    assert model.config._attn_implementation == "sdpa" and not model.use_kernels
