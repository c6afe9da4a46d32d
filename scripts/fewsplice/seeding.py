"""Random streams named for what they concern, so that adding one never moves another."""

import hashlib
import json

import numpy as np


def rng_for(seed: int, *names: str | int) -> np.random.Generator:
    digest = hashlib.sha256(json.dumps([seed, *names]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest, "little"))
