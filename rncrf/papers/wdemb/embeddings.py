"""Trained embeddings, and their folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Final

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rncrf.errors import RncrfError
from rncrf.model.vectors import WORDS_FILE, Vectors, save_vectors
from rncrf.papers.wdemb.paths import PathModel
from rncrf.papers.wdemb.settings import EmbeddingSettings

MODEL_FILE: Final = "paths.safetensors"
_VERSION: Final = 1


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Lower-cased words, most frequent first, and paths, in one space."""

    vectors: Vectors
    paths: PathModel
    settings: EmbeddingSettings
    parser: str
    """Relation names differ between parsers, so the paths belong to this one."""
    tokens: int

    def save(self, folder: Path) -> None:
        """Write `words.txt` for any program, and the path model.

        The model has its own copy of the words, so each file is whole and true by itself.
        """
        folder.mkdir(parents=True, exist_ok=True)
        save_vectors(self.vectors, folder / WORDS_FILE)
        record = {
            "version": _VERSION,
            "words": self.vectors.words,
            "relations": self.paths.relations,
            "settings": asdict(self.settings),
            "parser": self.parser,
            "tokens": self.tokens,
        }
        tensors = {
            "words": self.vectors.matrix,
            "steps": self.paths.vectors,
            "weights": self.paths.weights,
        }
        partial = folder / f"{MODEL_FILE}.partial"
        partial.write_bytes(save(tensors, {"wdemb": json.dumps(record)}))
        partial.replace(folder / MODEL_FILE)

    @classmethod
    def load(cls, folder: Path | str) -> "Embeddings":
        path = Path(folder, MODEL_FILE)
        if not path.is_file():
            raise RncrfError(f"There are no embeddings in {folder}. `rncrf embed` makes them.")
        try:
            with safe_open(path, "numpy") as file:
                record = json.loads(file.metadata()["wdemb"])
                if record["version"] > _VERSION:
                    raise RncrfError(
                        f"{path} is from a newer version of rncrf. Upgrade to read it."
                    )
                words, steps, weights = map(file.get_tensor, ("words", "steps", "weights"))
            settings = record["settings"]
            settings["path_negatives"] = tuple(settings["path_negatives"])
            return cls(
                Vectors(tuple(record["words"]), words),
                PathModel(tuple(record["relations"]), steps, weights),
                EmbeddingSettings(**settings),
                parser=record["parser"],
                tokens=record["tokens"],
            )
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise RncrfError(f"{path} is damaged. Train the embeddings again.") from error
