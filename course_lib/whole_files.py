"""Write a file whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from uuid import uuid4


@contextmanager
def draft_of(path: str | PathLike[str]) -> Iterator[Path]:
    """A file of the same name to write to, which replaces ``path`` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    # Not tempfile's kind of folder: that is private, and on Windows the file would stay so.
    folder = target.with_name(f".draft-{uuid4().hex[:8]}")
    folder.mkdir()
    try:
        yield folder / target.name
        (folder / target.name).replace(target)
    finally:
        shutil.rmtree(folder)
