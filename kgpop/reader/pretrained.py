"""Load a pretrained model by its Hugging Face name, or from a folder."""

from typing import Any

from tokenizers import Tokenizer
lazy import transformers

from kgpop.errors import InputError


def load_pretrained(setting: str, name: str, auto_class: str, layers: int = 0) -> tuple[Any, Any]:
    """Return the model that a setting names, and its tokenizer. Only safetensors are read."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        config = transformers.AutoConfig.from_pretrained(name)
        if layers:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        loader = getattr(transformers, auto_class)
        model = loader.from_pretrained(name, config=config, use_safetensors=True, dtype="float32")
    except (OSError, ValueError) as error:
        raise InputError(
            f"The {setting} {name!r} cannot be loaded: {error}\n"
            f"Check the network, or set {setting} to a Hugging Face model's name or folder."
        ) from None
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
    return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**config))
