"""The config check, which runs before any job starts."""

import difflib
import json
import re
from collections.abc import Collection, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import jsonschema
import yaml
from snakemake.utils import update_config

from fewsplice.errors import InputError
from fewsplice.methods import METHODS

Config = dict[str, Any]

_SCHEMA = yaml.safe_load(Path(__file__).with_name("config.schema.yaml").read_bytes())
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_MOST_VARIANTS = 1000
_ANNOTATED = ({"genome", "annotation"}, {"simulate"})
_LABELLED = (*_ANNOTATED, {"windows"})
_KINDS = (*_LABELLED, {"genome"})
# Where the config lists data sets: the kinds that will do there, and those in words.
_USES = {
    ("ensembles", "organisms"): (_LABELLED, "`windows`, or both `genome` and `annotation`"),
    ("adaptation", "targets"): (_LABELLED, "`windows`, or both `genome` and `annotation`"),
    ("genomes", "organisms"): (_ANNOTATED, "both `genome` and `annotation`"),
    ("genomes", "scan"): ((*_ANNOTATED, {"genome"}), "`genome`"),
}
_TYPE_NAMES = {
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "a map of keys to values",
}


class _Loader(yaml.SafeLoader):
    """Reads a bare `1e-3` as the number that it is meant to be."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(rf"{_NUMBER.pattern}$"), None)


def merged_config(
    defaults: Path, given: Config, files: Sequence[Path] = (), arguments: Sequence[str] = ()
) -> Config:
    """`given` over the defaults. `files` and `arguments` are where Snakemake read it from.

    The methods' settings are read again from those, since only there do the quotes still show.
    """
    config = yaml.safe_load(defaults.read_bytes())
    update_config(config, given)
    for file in files:
        refuse_yaml_traps(file)
    sources = [yaml.load(file.read_bytes(), _Loader) for file in files]
    texts = [text.removeprefix("methods=") for text in arguments if text.startswith("methods=")]
    sources += [{"methods": yaml.load(text, _Loader)} for text in texts]
    for source in sources:
        if "methods" in source and "__use_yte__" not in source:
            update_config(config, {"methods": source["methods"]})
    return config


def as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str, skipkeys=True))


def portable(value: Config) -> Config | str:
    """The value itself if JSON keeps its types, and else its YAML."""
    return value if as_json(value) == value else yaml.safe_dump(value, sort_keys=False)


def checked_config(raw: Config) -> Config:
    """The merged config with its values in their proper types, or InputError."""
    config = _typed(raw, _SCHEMA)
    errors = jsonschema.Draft202012Validator(_SCHEMA).iter_errors(config)
    # A misspelt key comes first, since it explains a missing one.
    for error in sorted(errors, key=lambda error: error.validator != "additionalProperties"):
        _refuse(error)

    datasets = config["catalogue"] | config["datasets"]
    for name, dataset in datasets.items():
        kind = _kind(dataset)
        if kind not in _KINDS:
            raise InputError(f"data set {name} needs `windows`, or both `genome` and `annotation`")
        for role in dataset.get("sha256", {}):
            require_known(f"datasets.{name}.sha256", "file", role, kind)
    for name, settings in config["methods"].items():
        if "use" not in settings:
            require_known("methods", "method", name, METHODS)
        if settings.get("use", name) in METHODS:
            settings |= {k: _typed(v, {}) for k, v in settings.items() if not isinstance(v, dict)}
    for (study, key), use in _USES.items():
        for name in config[study][key]:
            _require_dataset(f"{study}.{key}", name, datasets, *use)
    for study in ("ensembles", "adaptation"):
        for name in config[study]["methods"]:
            require_known(f"{study}.methods", "method", name, METHODS | config["methods"])
    for name in config["predictions"]:
        listed = config["ensembles"]["methods"] + config["adaptation"]["methods"]
        require_known("predictions", "method of a study", name, listed)
    _check_studies(config, datasets)
    return config


def variants(name: str, entry: Config) -> dict[str, Config]:
    """A method's entry under its name, or with `sweep`, a named entry for each point."""
    if "sweep" not in entry:
        return {name: entry}
    fixed = {"use": name} | {key: value for key, value in entry.items() if key != "sweep"}
    if both := fixed.keys() & entry["sweep"].keys():
        raise InputError(f"methods.{name}: {min(both)} is both fixed and swept")
    if prod(map(len, entry["sweep"].values())) > _MOST_VARIANTS:
        raise InputError(f"methods.{name}.sweep: it has over {_MOST_VARIANTS:,} points")
    named = {}
    for values in product(*entry["sweep"].values()):
        point = dict(zip(entry["sweep"], values, strict=True))
        label = ", ".join(f"{key}={value}" for key, value in point.items())
        named[f"{name}({label})"] = fixed | point
    return named


def refuse_yaml_traps(path: Path) -> None:
    """What YAML would silently read as something else."""
    root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    pending = [root] if root else []
    while pending:
        node = pending.pop()
        place = f"{path}, line {node.start_mark.line + 1}"
        if isinstance(node, yaml.MappingNode):
            keys = [key.value for key, _ in node.value]
            for index, (key, value) in enumerate(node.value):
                if key.value in keys[:index]:
                    raise InputError(
                        f"{path}, line {key.start_mark.line + 1}: `{key.value}` is there twice, "
                        "and the second would replace the first; join them"
                    )
                pending.append(value)
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif node.tag.endswith(":int") and ":" in node.value:
            ratio = node.value.rpartition(":")[2]
            raise InputError(f"{place}: YAML reads {node.value} in base 60; write {ratio} alone")
        elif node.tag.endswith(":int") and re.fullmatch(r"0\d+", node.value):
            raise InputError(
                f"{place}: write numbers with no commas or leading 0, not {node.value}"
            )


def _check_studies(config: Config, datasets: Config) -> None:
    ensembles, adaptation, imbalance = (config[k] for k in ("ensembles", "adaptation", "imbalance"))
    if ensembles["organisms"] and max(ensembles["ratios"]) > imbalance:
        raise InputError(
            f"ensembles.ratios: {max(ensembles['ratios'])} is above imbalance; "
            f"the nearest valid ratio is {imbalance}"
        )
    if adaptation["targets"]:
        source = adaptation["source"]
        _require_dataset("adaptation.source", source, datasets, *_USES["adaptation", "targets"])
        if min(adaptation["sizes"]) <= imbalance:
            raise InputError(
                f"adaptation.sizes: {min(adaptation['sizes'])} windows hold no true site at "
                f"1:{imbalance}; the least size is {imbalance + 1}, and numbers take no commas"
            )
    elif not any(config[study][key] for study, key in _USES):
        raise InputError("ensembles.organisms and adaptation.targets are both empty")


def _kind(dataset: Config) -> set[str]:
    return dataset.keys() & set().union(*_KINDS)


def _require_dataset(key: str, name: str, datasets: Config, kinds: Any, needs: str) -> None:
    require_known(key, "data set", name, datasets)
    if _kind(datasets[name]) not in kinds:
        raise InputError(f"{key}: data set {name} needs {needs}")


def require_known(key: str, what: str, name: Any, known: Collection[str]) -> None:
    if name in known:
        return
    by_lower_case = {valid.lower(): valid for valid in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0)
    hint = f"the nearest valid one is {by_lower_case[nearest[0]]!r}" if nearest else "it has none"
    raise InputError(f"{key}: unknown {what} {name!r}; {hint}")


def _refuse(error: jsonschema.ValidationError) -> None:
    key = ".".join(str(part) for part in error.path if isinstance(part, str)) or "top level"
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        for name in value:
            require_known(key, "key", name, schema["properties"])
    if error.validator == "required" and not value:
        raise InputError(f"{key}: it is empty; give it keys, or leave it out")
    if error.validator == "enum":
        require_known(key, "value", value, schema["enum"])
    if error.validator == "type":
        raise InputError(f"{key}: {value!r} is not {_TYPE_NAMES.get(str(schema['type']), 'text')}")
    raise InputError(f"{key}: {error.message}")


def _typed(value: Any, schema: dict[str, Any]) -> Any:
    """Read values as they are meant. `--config` gives nested ones as text, and YAML `1e-3` too."""
    wanted = schema.get("type")
    if schema.get("asTyped"):
        return value
    if wanted in ("object", "array") and value in (None, ""):
        return {} if wanted == "object" else []
    if isinstance(value, dict):
        others = schema.get("additionalProperties") or {}
        return {
            str(key): _typed(item, schema.get("properties", {}).get(key, others))
            for key, item in value.items()
        }
    if isinstance(value, list) or wanted == "array":
        items = value if isinstance(value, list) else [value]
        return [_typed(item, schema.get("items", {})) for item in items]
    if wanted == "string":
        return str(value) if type(value) is int else value
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = int(value) if value.lstrip("+-").isdigit() else float(value)
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if not schema and isinstance(value, str):
        return {"true": True, "false": False, "null": None}.get(value.lower(), value)
    return value
