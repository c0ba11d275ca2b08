"""Reads a JSON list of texts, and writes the words of each: null where shlex refuses it."""

import json
import shlex
import sys


def words(text: str) -> "list[str] | None":
    try:
        return shlex.split(text)
    except ValueError:
        return None


json.dump([words(text) for text in json.load(sys.stdin.buffer)], sys.stdout)
