"""Files on a disk or on S3. Both have the interface of `Path`, so the code that uses them does not tell them apart."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from kgpop.errors import InputError, OutageError, require
lazy from kgpop import s3

_S3 = re.compile("s3:/+")  # `Path` drops one of the slashes


def location(name: str | Path) -> Path:
    """The path or s3:// URL. S3's address and credentials come from the AWS_* variables and files."""
    if not _S3.match(str(name)):
        return Path(name)
    require("s3", "upath", "s3fs")
    return cast(Path, s3.path(_S3.sub("s3://", str(name), count=1).rstrip("/")))


def is_remote(path: Path | str) -> bool:
    return str(path).startswith("s3://")


def filesystem(path: Path | str) -> Any:
    """The fsspec file system of a remote location."""
    return cast(Any, location(path)).fs


def check_reachable(path: Path) -> None:
    """Fail if S3 does not answer, since fsspec would go on as if there were no files."""
    if not is_remote(path):
        return
    try:
        bucket = str(path).split("/")[2]
        filesystem(path).call_s3("list_objects_v2", Bucket=bucket, Prefix=_key(path), MaxKeys=1)
    except OutageError:
        raise
    except Exception as error:  # botocore's errors and s3fs's share no base class
        raise InputError(
            f"{path} cannot be reached: {error}. Check the bucket's name, AWS_ENDPOINT_URL and the credentials."
        ) from None


def _key(path: Path) -> str:
    return "".join(str(path).split("/", 3)[3:])


def children(folder: Path) -> list[Path]:
    return sorted(folder.iterdir(), key=str) if folder.is_dir() else []


def make_folder(folder: Path) -> None:
    if not is_remote(folder):  # S3 has no folders
        folder.mkdir(parents=True, exist_ok=True)


def remove(path: Path) -> None:
    """Delete a file, or a folder with all that is in it."""
    if is_remote(path):
        with suppress(FileNotFoundError):  # some servers go on listing a folder that is empty
            filesystem(path).rm(str(path), recursive=True)
    elif path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink()


def move(source: Path, target: Path) -> None:
    """Rename a file, in place of any that has the name."""
    (source.rename if is_remote(source) else source.replace)(target)


def duplicate(source: Path, target: Path) -> None:
    """Give a file that never changes a second name, without moving its bytes through this process."""
    make_folder(target.parent)
    if is_remote(source):
        filesystem(source).cp_file(str(source), str(target))
    else:
        target.hardlink_to(source)


@contextmanager
def written(path: Path) -> Iterator[BinaryIO]:
    """Write a file. It appears whole when the block ends, or not at all."""
    make_folder(path.parent)
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    with partial.open("wb") as stream:
        yield stream
    move(partial, path)


def write_bytes(path: Path, content: bytes) -> None:
    with written(path) as stream:
        stream.write(content)


def read_parquet(path: Path, columns: list[str] | None = None) -> pa.Table:
    with path.open("rb") as stream:
        return pq.ParquetFile(stream, pre_buffer=False).read(columns, use_threads=False)


def write_parquet(path: Path, rows: pa.Table | pa.RecordBatchReader) -> None:
    with written(path) as stream:
        stream_parquet(stream, rows)


def stream_parquet(stream: BinaryIO, rows: pa.Table | pa.RecordBatchReader) -> None:
    with pq.ParquetWriter(stream, rows.schema, compression="zstd") as writer:
        for part in [rows] if isinstance(rows, pa.Table) else rows:
            writer.write(part)
