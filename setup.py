"""Put the workbench's query editor into the package, from the npm release that package-lock.json pins."""

import base64
import hashlib
import io
import json
import os
import tarfile
import urllib.request
from pathlib import Path

from setuptools import setup

PACKAGE, TARGET = "ace-builds", Path("kgpop/server/editor")
SCRIPTS = ("ace", "ext-language_tools", "mode-sparql", "theme-tomorrow", "theme-tomorrow_night")


def fetch_editor() -> None:
    """A source distribution has it already, so only a checkout needs the registry."""
    pinned = json.loads(Path("package-lock.json").read_bytes())["packages"][f"node_modules/{PACKAGE}"]
    if (stamp := TARGET / "integrity").is_file() and stamp.read_text() == pinned["integrity"]:
        return
    registry = os.getenv("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org").rstrip("/")
    url = f"{registry}/{PACKAGE}/-/{PACKAGE}-{pinned['version']}.tgz"
    try:
        with urllib.request.urlopen(url, timeout=120) as response:
            packed = response.read()
    except OSError as error:
        raise SystemExit(f"{url} cannot be fetched: {error}. Set NPM_CONFIG_REGISTRY to a mirror.") from None
    if f"sha512-{base64.b64encode(hashlib.sha512(packed).digest()).decode()}" != pinned["integrity"]:
        raise SystemExit(f"{url} does not have the hash that package-lock.json gives.")
    wanted = {"package/LICENSE", *(f"package/src-min-noconflict/{name}.js" for name in SCRIPTS)}
    TARGET.mkdir(exist_ok=True)
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        for member in (member for member in archive if member.name in wanted):
            archive.extract(member.replace(name=Path(member.name).name), TARGET, filter="data")
    stamp.write_text(pinned["integrity"])


fetch_editor()
setup()
