"""Where the cache is, and what its files are called."""

from __future__ import annotations

import hashlib
import os
import stat
from pathlib import Path

from .errors import Error


def folder() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not caches.is_absolute():
        caches = Path.home() / ".cache"
    path = Path(os.environ.get("ROSETTA_M_CACHE") or caches / "rosetta_m").absolute()
    advice = "set ROSETTA_M_CACHE to a folder of your own"
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"cannot make the cache {path}: {error.strerror}; {advice}") from error
    status = path.stat()
    if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise Error(f"other users can write to the cache {path}, whose files are run as code; {advice}")
    return path


def name_for(dependencies: object, suffix: str) -> str:
    return hashlib.sha256(repr(dependencies).encode()).hexdigest() + suffix
