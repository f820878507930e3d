"""The programs that tests drive. One that is missing is fetched if conda-forge has it, and else its tests skip."""

import asyncio
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest
import rattler

FETCHED = Path(sys.prefix, "programs")
CONDA_FORGE = {
    "curl": "curl",
    "initdb": "postgresql",
    "postgres": "postgresql",
    "weed": "seaweedfs",
    "llama-server": "llama.cpp",
}
DEBIAN = {"virtuoso-t": "virtuoso-opensource-7-bin", "initdb": "postgresql", "postgres": "postgresql"}


def program(name):
    """Its path. In CI nothing may be missing."""
    problem = ""
    if name in CONDA_FORGE and not _find(name):
        try:
            with filelock.FileLock(f"{FETCHED}.lock"), ThreadPoolExecutor(1) as thread:
                _find(name) or thread.submit(asyncio.run, _fetch(CONDA_FORGE[name])).result()
        except Exception as error:  # rattler's errors share no base class
            problem = f" conda-forge did not have it: {error}"
    if path := _find(name):
        return path
    remedy = (
        f"`apt-get install {DEBIAN.get(name, name)}`"
        if name not in ("weed", "llama-server")
        else f"your package manager's {CONDA_FORGE[name]}"
    )
    return missing(f"{name} is not installed. Get it with {remedy}.{problem}")


def missing(message):
    (pytest.fail if os.getenv("CI") else pytest.skip)(message)


def _find(name):
    folders = [os.environ["PATH"], *FETCHED.glob("*/bin"), *Path("/usr/lib/postgresql").glob("*/bin"), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


async def _fetch(package):
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, FETCHED / package, show_progress=False)
