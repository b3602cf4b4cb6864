"""Reading and replacing the user's files, byte for byte."""

import os
import shutil
import tempfile
from pathlib import Path

from wilf.errors import WilfError


def read_text(path: Path) -> str:
    """With its line ends and any BOM as they are."""
    try:
        return path.read_bytes().decode()
    except OSError as error:
        raise WilfError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WilfError(f"{path}:{line}: this is not UTF-8. Save the file as UTF-8.") from None


def replace_text(path: Path, old: str, new: str) -> None:
    """Atomically, and only if the file still holds `old`."""
    target = path.resolve()
    try:
        if not target.stat().st_mode & 0o222 or not os.access(target, os.W_OK):
            raise WilfError(f"{path} is read-only, so it was left as it is.")
        # Beside the file, not in a private folder, whose access rights Windows would carry along.
        handle, draft = tempfile.mkstemp(prefix=".wilf-", dir=target.parent)
        try:
            with open(handle, "wb") as file:
                file.write(new.encode())
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, draft)
            if target.read_bytes() != old.encode():
                raise WilfError(f"{path} changed while Wilf worked on it, so it was left as it is.")
            os.replace(draft, target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise WilfError(f"Cannot write {path}: {error.strerror}.") from None
