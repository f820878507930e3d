"""Grow a knowledge graph from text, learning from the graph itself."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kgpop.api import Project, Report, Status

from kgpop.errors import KgpopError

__all__ = ["KgpopError", "Project", "Report", "Status"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `kgpop.models` needs none of its libraries."""
    if name not in __all__:
        raise AttributeError(f"module 'kgpop' has no attribute {name!r}")
    from kgpop import api

    return getattr(api, name)
