"""Load a pretrained model by its Hugging Face name, or from a folder."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
lazy import transformers
lazy from huggingface_hub import try_to_load_from_cache

from kgpop.errors import InputError
from kgpop.settings import DEFAULT_CHECKER, DEFAULT_DEPUTY, DEFAULT_ENCODER

_REVISIONS = frozendict(
    {
        DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        DEFAULT_CHECKER: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        DEFAULT_DEPUTY: "262ae02f29173eec1c250f90804dc7edc677dcff",
    }
)


def load_pretrained(setting: str, name: str, auto_class: str, layers: int = 0) -> tuple[Any, Any]:
    """Return the model that a setting names, and its tokenizer. The hub is asked only for what is not cached."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with suppress(OSError, ValueError):
        return _load(name, auto_class, layers, is_cached=True)
    try:
        return _load(name, auto_class, layers, is_cached=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The {setting} {name!r} cannot be loaded: {error}\n"
            f"Check the network, or set {setting} to a Hugging Face model's name or folder."
        ) from None


def exact_name(name: str) -> str:
    """The name of a model that has been loaded, with @ and its commit if it is from the hub."""
    repository, revision = _split(name)
    cached = not Path(name).is_dir() and try_to_load_from_cache(repository, "config.json", revision=revision)
    return f"{repository}@{Path(cached).parent.name}" if isinstance(cached, str) else name


def _split(name: str) -> tuple[str, str | None]:
    repository, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    return repository, revision or _REVISIONS.get(repository)


def _load(name: str, auto_class: str, layers: int, *, is_cached: bool) -> tuple[Any, Any]:
    """Only safetensors are read, and no code runs: neither the model's own, nor a kernel that it or a GPU asks for."""
    repository, revision = _split(name)
    source = {"revision": revision, "local_files_only": is_cached, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(repository, **source)
    if layers:
        config.num_hidden_layers = min(layers, config.num_hidden_layers)
    own_code = {"use_safetensors": True, "use_kernels": False, "attn_implementation": None}
    model = getattr(transformers, auto_class).from_pretrained(
        repository, config=config, dtype="float32", **source, **own_code
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(repository, **source)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what transformers makes where the files are missing
        raise ValueError("it has no tokenizer")
    return model, tokenizer


def load_encoder(name: str, *, layers: int = 0) -> tuple[Any, Tokenizer, int]:
    """Return the transformer, or its first `layers`, its tokenizer and the id of the piece that hides a word."""
    model, tokenizer = load_pretrained("encoder", name, "AutoModel", layers)
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    return model, backend, tokenizer.mask_token_id or tokenizer.unk_token_id or 0


def describe_encoder(encoder: Any) -> dict[str, Any]:
    return {name: value for name, value in encoder.config.to_dict().items() if not name.startswith("_")}


def build_encoder(config: dict[str, Any]) -> Any:
    """Make a transformer of a stored configuration, for stored weights."""
    stored = transformers.AutoConfig.for_model(**config)
    return transformers.AutoModel.from_config(stored, trust_remote_code=False, attn_implementation=None)
