"""Refuses an outputs folder in which runs could not be stored or claimed."""

import errno
import os
import sys
import tempfile
from pathlib import Path

from rl_sweeps.errors import UserError

NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


def check_writable(outputs: Path) -> None:
    nearest = next(folder for folder in (outputs, *outputs.parents) if os.path.lexists(folder))
    if not nearest.is_dir():
        raise UserError(f"Cannot write to outputs={outputs}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK):
        raise UserError(f"Cannot write to outputs={outputs}: {nearest} is read-only.")
    if _lacks_locks(nearest):
        raise UserError(
            f"Cannot use outputs={outputs}: its file system has no flock, so a run that is killed "
            "would stay claimed. Choose another folder, or have it mounted with flock."
        )


def _lacks_locks(folder: Path) -> bool:
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # any other fault shows, with its cause, when work starts
        return error.errno in NO_LOCKS
    return False
