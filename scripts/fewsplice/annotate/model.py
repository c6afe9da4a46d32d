"""A trained model and its file: a NumPy .npz archive of plain arrays and one JSON text."""

import io
import json
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from xopen import xopen

from fewsplice.annotate.calibration import Calibration
from fewsplice.annotate.loci import TRAINED_LOCUS, TrainedLoci, Training
from fewsplice.annotate.migration import from_format_1
from fewsplice.dna import SITE_KINDS, SITE_TYPES
from fewsplice.errors import InputError
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.storage import part_of
from fewsplice.genome.dataset import Hashes
from fewsplice.genome.reading import FilePath
from fewsplice.genome.writing import open_output

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 200_000_000


@dataclass(frozen=True)
class SpliceModel:
    """One gene model, and a calibration for each type of site that it scores."""

    gene_model: GeneModel
    calibrations: dict[str, Calibration]
    trained_loci: TrainedLoci
    trained_sites: Hashes
    origin: dict[str, Any]
    # Kept apart, as a source may know a contig in another assembly than this model does.
    source_trainings: tuple[Training, ...] = ()

    @property
    def trainings(self) -> tuple[Training, ...]:
        """Its own, and then that of each source behind it."""
        return Training(self.trained_loci, self.trained_sites), *self.source_trainings

    def save(self, path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
        about = {
            "format_version": FORMAT_VERSION,
            "origin": self.origin,
            "calibrations": {name: each.to_json() for name, each in self.calibrations.items()},
        }
        arrays: dict[str, Any] = {
            "about": np.array(json.dumps(about)),
            "trained_loci": self.trained_loci,
            "trained_sites": self.trained_sites,
            **self.gene_model.to_arrays(),
        }
        for number, training in enumerate(self.source_trainings):
            arrays[f"source{number}.trained_loci"] = training.loci
            arrays[f"source{number}.trained_sites"] = training.sites
        archive = io.BytesIO()
        np.savez_compressed(archive, **arrays)
        with open_output(path, inputs) as file:
            file.write(archive.getvalue())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        try:
            return cls._from_arrays(_read_arrays(path))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror or error})") from None
        except Exception:  # zip, numpy and JSON each fail in several ways
            raise InputError(f"{path}: is not a whole model from `fewsplice train`") from None

    @classmethod
    def _from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        about = json.loads(arrays["about"].item())
        if (version := about["format_version"]) == 1:
            about, arrays = from_format_1(about, arrays)
        elif version != FORMAT_VERSION:
            raise InputError(
                f"has model format {version!r}, and this fewsplice reads formats up to "
                f"{FORMAT_VERSION}; upgrade it, or train again"
            )
        stored = about["calibrations"]
        calibrations = {
            name: Calibration.from_json(name, stored[name])
            for name in SITE_TYPES
            if name in SITE_KINDS or name in stored
        }
        sources: list[Training] = []
        while source := part_of(arrays, f"source{len(sources)}"):
            sources.append(_training(source))
        gene_model, origin = GeneModel.from_arrays(arrays), dict(about["origin"])
        return cls(gene_model, calibrations, *_training(arrays), origin, tuple(sources))


def _training(arrays: dict[str, np.ndarray]) -> Training:
    loci = arrays["trained_loci"].astype(TRAINED_LOCUS, casting="no").ravel()
    return Training(loci, arrays["trained_sites"].astype(np.uint64, casting="equiv").ravel())


def _read_arrays(path: FilePath) -> dict[str, np.ndarray]:
    with xopen(path, "rb", threads=0) as file:
        content = io.BytesIO(file.read(MAX_MODEL_BYTES))
    if sum(member.file_size for member in zipfile.ZipFile(content).filelist) > MAX_MODEL_BYTES:
        raise InputError(f"unpacks to more than the limit of {MAX_MODEL_BYTES:,} bytes")
    content.seek(0)
    with np.load(content, allow_pickle=False) as archive:
        return dict(archive)
