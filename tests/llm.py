"""Servers with OpenAI's chat API, on loopback: llama.cpp with a small model, and one that replies as it is told."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import gguf
import httpx
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from programs import program
from services import QUIET
from support import free_port, started, wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def llama_cpp(folder, key):
    """Yield its URL."""
    server, port = program("llama-server"), free_port()
    _write_gguf(Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])), folder / "model.gguf")

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    flags = ["--host", "127.0.0.1", "--port", port, "--api-key", key, "--threads", 1, "--ctx-size", 2048]
    with started(server, "--model", folder / "model.gguf", *flags, **QUIET):
        wait_for(is_ready)
        yield f"http://127.0.0.1:{port}/v1"


def _write_gguf(source, path):
    config, tokenizer, chat = (
        json.loads((source / f"{name}.json").read_text()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    layers, heads, shared = (config[f"num_{part}"] for part in ("hidden_layers", "attention_heads", "key_value_heads"))
    writer, vocabulary = gguf.GGUFWriter(path, "llama"), tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    for name, value in {
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "block_count": layers,
        "head_count": heads,
        "head_count_kv": shared,
        "layer_norm_rms_eps": config["rms_norm_eps"],
        "rope_freq_base": float(config["rope_theta"]),
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "smollm",
        "token_list": (tokens := sorted(vocabulary, key=vocabulary.get)),
        "token_types": [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens],
        "token_merges": tokenizer["model"]["merges"],
        "eos_token_id": config["eos_token_id"],
        "chat_template": chat["chat_template"],
    }.items():
        getattr(writer, f"add_{name}")(value)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, weights in load_file(source / "model.safetensors").items():
        if count := {"q_proj": heads, "k_proj": shared}.get(name.split(".")[-2]):  # llama.cpp rotates adjacent pairs
            weights = weights.unflatten(0, (count, 2, -1)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(
            names.get_name(name, [".weight"]), (weights.half() if weights.dim() > 1 else weights.float()).numpy()
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def scripted(reply):
    """Yield a URL and the requests so far. `reply` turns a request into words, or into an HTTP status."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request | {"headers": dict(self.headers)} | json.loads(request["messages"][1]["content"]))
            said = reply(requests[-1])
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": said}}
            body = json.dumps({"choices": [choice]} if isinstance(said, str) else {"error": {}}).encode()
            self.send_response(200 if isinstance(said, str) else said)
            for name, value in (
                ("Content-Type", "application/json"),
                ("Content-Length", len(body)),
                ("Retry-After-Ms", 1),
            ):
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
