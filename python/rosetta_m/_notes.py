"""Notes in the cache of what was learnt from large files, so that a later process need not read them again.

A note holds while each file has the same inode, size and time of last change, which no program can set back.
It ends when the machine restarts, since inodes and the processor may then be others.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ._folder import folder, name_for
from .errors import Error

LARGE_BYTES = 1 << 20
_SECOND = 10**9
_TICK = _SECOND // 40  # in nanoseconds, and longer than any of the kernel's


def _seal(name: str, note: Any) -> str:
    """It fits only this note, undamaged, until the machine restarts."""
    return name_for((Path("/proc/sys/kernel/random/boot_id").read_text(), name, json.dumps(note)), "")


def _stamp(path: str | Path) -> list[int]:
    """Empty if there is no such file."""
    if not Path(path).is_file():
        return []
    status = Path(path).stat()
    return [status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _settled(path: Path) -> int:
    """The time from which a change to the file would show in its stamp. Some file systems count in seconds."""
    changed = path.stat().st_ctime_ns
    return changed + (_TICK if changed % _SECOND else 2 * _SECOND)


def remembered(question: object, find_out: Callable[[], tuple[Any, Sequence[Path]]]) -> Any:
    """The answer that `find_out` gives, with the files that it read. JSON must be able to hold it."""
    name = name_for(question, ".json")
    with contextlib.suppress(OSError, Error, ValueError, TypeError):
        seal, note = json.loads((folder() / name).read_bytes())
        if seal == _seal(name, note):
            stamps, answer = note
            if all(_stamp(path) == stamp for path, stamp in stamps.items()):
                (folder() / name).touch()
                return answer
    started = time.time_ns()
    answer, files = find_out()
    with contextlib.suppress(OSError, Error):
        note = [{str(path): _stamp(path) for path in files}, answer]
        present = [path for path in files if path.is_file()]
        # A file that has gone meanwhile leaves its mark on the nearest folder that there is.
        folders = [next(filter(Path.is_dir, path.absolute().parents)) for path in files if path not in present]
        is_large = sum(path.stat().st_size for path in present) >= LARGE_BYTES
        if is_large and max(map(_settled, present + folders)) <= started:
            _write(folder() / name, json.dumps([_seal(name, note), note]))
    return answer


def _write(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_text(text)
        draft.replace(path)


def read_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(path: Path) -> str:
    """Of the file's contents."""
    return str(remembered(("digest", str(path)), lambda: (read_digest(path), [path])))


def note_new_file(path: Path) -> None:
    """Notes the digest of a file that has only just been written."""
    time.sleep(_TICK / _SECOND)
    digest(path)
