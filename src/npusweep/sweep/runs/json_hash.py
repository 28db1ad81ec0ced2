"""The hash by which stored runs identify settings and devices."""

import hashlib
import json


def json_hash(content: object) -> str:
    """Return the SHA-256 of a JSON value, in hex. The order of a mapping's keys doesn't affect it."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
