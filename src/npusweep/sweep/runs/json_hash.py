"""The hash by which stored runs identify settings and devices."""

import hashlib
import json


def json_hash(content: object) -> str:
    """SHA-256 in hex. The order of a mapping's keys doesn't count."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
