"""Writes a file so that a reader, or a run that is killed, finds all of it or none."""

import json
import secrets
from pathlib import Path


def write_whole(path: Path, content: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def json_text(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
