"""Replacing a file only once the new one is whole."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from e2l.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The new file has the old one's mode and group, and a link to it still leads to it."""
    require_writable(path)
    path = path.resolve()
    draft = path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    # Nobody who may not read the old file gets to open the draft.
    mode = 0o600 if old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old:
                _inherit(draft, old)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def require_writable(path: Path) -> None:
    """A rename needs no leave from the file that it replaces, so that is asked here."""
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is a folder or a device, not a file. Choose another name.")
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path} is read-only. Choose another file, or make it writable.")


def discard_drafts(folder: Path) -> None:
    """Remove what killed writers left. Nobody may be writing in the folder."""
    for draft in folder.glob(".*.tmp"):
        draft.unlink(missing_ok=True)


def _inherit(draft: Path, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        for owner in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):  # only root may give a file away
                os.chown(draft, *owner)
    with suppress(PermissionError):  # some shared drives have no modes
        draft.chmod(stat.S_IMODE(old.st_mode))
