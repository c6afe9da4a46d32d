"""Every method, found by name and imported only when asked for.

>>> from fewsplice.methods import CTEOD, make_method
>>> make_method("CTEOD", rounds=20).get_params() == CTEOD(rounds=20).get_params()
True
"""

from importlib import import_module
from typing import Any

_ENSEMBLES = ("LBE", "CTEO", "STEO", "CTEP", "STEP", "CTEOD", "STEOD", "CTEPD", "STEPD")

# Name in the config -> "module:class".
PAPER_METHODS = {
    **{name: f"fewsplice.methods.ensembles:{name}" for name in _ENSEMBLES},
    "lr_source": "fewsplice.methods.lr:LRSource",
    "lr_target": "fewsplice.methods.lr:LRTarget",
    "da_lr_mix": "fewsplice.methods.da_lr_mix:DALRMix",
    "da_lr_prior": "fewsplice.methods.da_lr_prior:DALRPrior",
    "em_lr_soft": "fewsplice.methods.em_lr:EMLRSoft",
    "em_lr_hard": "fewsplice.methods.em_lr:EMLRHard",
    "em_lr_both": "fewsplice.methods.em_lr:EMLRBoth",
    "da_nb": "fewsplice.methods.da_nb:DANB",
    "da_svm": "fewsplice.methods.da_svm:DASVM",
}
METHODS = {
    **PAPER_METHODS,
    "motif_em": "fewsplice.methods.motif_em:MotifEM",
    "svm_ensemble": "fewsplice.methods.sklearn_ensemble:SklearnEnsemble",
    "stacked": "fewsplice.methods.stacked:StackedEnsemble",
    "tsvm": "fewsplice.methods.tsvm:TSVM",
}


def make_method(name: str, **settings: Any) -> Any:
    """The method that the config calls `name`."""
    if name not in METHODS:
        raise ValueError(f"no method {name!r}; there are {', '.join(METHODS)}")
    return __getattr__(METHODS[name].partition(":")[2])(**settings)


def __getattr__(class_name: str) -> Any:
    for location in METHODS.values():
        module, _, name = location.partition(":")
        if name == class_name:
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")
