"""Bring a model file of an earlier format up to today's, with the same scores."""

from typing import Any

import numpy as np

from fewsplice.annotate.calibration import SUPPORT_KNOTS
from fewsplice.genemodel.sites.layout import HEAD, STATES
from fewsplice.genemodel.sites.priors import motif_tilts
from fewsplice.genemodel.smoothing import conditional
from fewsplice.genemodel.storage import with_prefix

Arrays = dict[str, np.ndarray]


def from_format_1(about: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """Format 1 is a site model that never takes the GC donor, with no gene pass."""
    # Its motif changes no score, but it is part of the prior when the model is a source.
    motif = conditional(motif_tilts(without=()))[len(arrays["motifs"]) :]
    sites = {
        **{name: arrays[name] for name in ("start", "chains", "shift")},
        "moves": np.pad(arrays["moves"], ((0, 0), (0, 1))),
        "landings": np.vstack([arrays["landings"], np.eye(len(STATES))[HEAD]]),
        "motifs": np.vstack([arrays["motifs"], motif]),
    }
    calibrations = {
        name: {
            "alone": each["log_odds"],
            "by_score": each["log_odds"],
            "by_support": [0.0] * len(SUPPORT_KNOTS),
            "base_rate": each["base_rate"],
        }
        for name, each in about["calibrations"].items()
    }
    origin = about["origin"] | {"annotation": [about["origin"]["annotation"]]}
    about = about | {"calibrations": calibrations, "origin": origin}
    return about, arrays | with_prefix("sites", sites)
