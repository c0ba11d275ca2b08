"""Reads a JSON list of texts. Prints, for each, its non-empty documents as PyYAML loads them, or null if it refuses."""

import json
import math
import sys

import yaml


def describe(loader, node):
    """Keys keep their spelling, as in our tree. Scalars become [type, value]."""
    if isinstance(node, yaml.MappingNode):
        loader.flatten_mapping(node)
        return {"map": list({key.value: describe(loader, value) for key, value in node.value}.items())}
    if isinstance(node, yaml.SequenceNode):
        return {"seq": [describe(loader, item) for item in node.value]}
    kind = node.tag.split(":")[-1]
    value = node.value if kind == "timestamp" else loader.construct_object(node)
    if kind in ("int", "float"):
        value = float(value)
        if not math.isfinite(value):
            value = json.dumps(value)
    return [kind, value]


def load(text):
    try:
        # The second pass only describes; this one decides whether the text loads.
        list(yaml.safe_load_all(text))
        loader = yaml.SafeLoader("")
        roots = yaml.compose_all(text, yaml.SafeLoader)
        return [describe(loader, root) for root in roots if root.value != "" or root.style]
    except Exception:
        return None


json.dump([load(text) for text in json.load(sys.stdin.buffer)], sys.stdout)
