"""What to train and how: the settings, and the presets made of them."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Annotated, Any, Final, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, model_validator
from pydantic.dataclasses import dataclass

from rncrf.errors import RncrfError
from rncrf.text.labels import LABELS, Label
from rncrf.text.languages import ENGLISH, LANGUAGES, MULTILINGUAL_MINILM, language_named

MINILM: Final = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA: Final = "FacebookAI/roberta-base"
XLM_ROBERTA: Final = "FacebookAI/xlm-roberta-base"
_FROZEN_LAYERS: Final = {
    ROBERTA: (6, 10),
    XLM_ROBERTA: (6, 10),
    MULTILINGUAL_MINILM: (6, 12),
    "intfloat/e5-small-v2": (6, 12),
}
"""The layers to read, chosen on development splits. Any other encoder is read as MiniLM is."""
_MINILM_LAYERS: Final = (3, 6)
MULTILINGUAL_ENCODERS: Final = {
    "default": XLM_ROBERTA,
    "fast": MULTILINGUAL_MINILM,
    "accurate": XLM_ROBERTA,
}
FROZEN_PRESETS: Final = ("default", "fast")
"""They differ only in their encoders."""


Count = Annotated[int, Field(strict=True, ge=0)]
Size = Annotated[int, Field(strict=True, ge=1)]
Amount = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(strict=True, ge=0, lt=1)]


@dataclass(frozen=True, slots=True)
class Settings:
    """A whole model and its schedule. Vary a preset with `dataclasses.replace`."""

    preset: str = "default"
    labels: Annotated[tuple[Label, ...], Field(min_length=1)] = LABELS
    """The labels to learn. Spans of any other count as plain words."""

    inputs: Literal["features", "vectors"] = "features"
    """A hidden layer over the encoder, features and vectors; or the word vectors as they are."""
    encoder: str | None = None
    """A Hugging Face name or a folder."""
    encoder_layers: Annotated[tuple[int, ...], Field(min_length=1)] = (-1,)
    """The layers to read: 0 is the embeddings and -1 the last."""
    fine_tune: bool = False
    tuned_layers: Count = 0
    """Only so many of the encoder's layers learn, down from the last one read. 0 for all."""
    vectors: str | None = None
    tune_vectors: bool = False
    vector_words: Count = 50_000
    """How many of the source's first words a model keeps, beside those it was trained on."""
    lexicon: str | None = None
    hidden_features: tuple[str, ...] = ()
    """Templates whose values have a learnt vector in the hidden layer."""
    tag_features: tuple[str, ...] = ()
    """Templates whose values have a learnt weight for each tag."""
    fewest_texts: Count = 1
    """A feature gets weights only if so many texts have it. Rarer ones would spell them out."""
    dimension: Size = 96
    """The width of the inputs. With `inputs="vectors"`, a source's own width replaces it."""

    composer: Literal["two-way tree", "tree", "lstm", "none"] = "two-way tree"
    composer_size: Size = 32
    """The width of the two-way tree's or the LSTM's state. The paper's tree is d x d."""
    pos_flags: bool = False
    name_lists: bool = False
    window: Count = 3
    decoder: Literal["crf", "softmax"] = "crf"

    pretraining_epochs: Count = 0
    """Epochs under a softmax of its own, by AdaGrad, before the decoder is trained."""
    pretraining_batch_size: Size = 25
    pretraining_learning_rate: Amount = 0.02
    optimiser: Literal["adam", "adagrad", "sgd"] = "adam"
    epochs: Size = 8
    minimum_steps: Count = 0
    """Few sentences get more epochs, to make up this many updates."""
    batch_size: Size = 32
    learning_rate: Amount = 0.003
    learning_rate_decay: Amount = 0.0
    """SGD's and AdaGrad's rate is divided by 1 + decay x epochs done. Adam's falls linearly."""
    feature_learning_rate: Amount = 0.2
    encoder_learning_rate: Amount = 5e-5
    gradient_limit: Amount = 0.0
    """A longer gradient is shortened to this length for each sentence of its batch. 0 for none."""
    weight_decay: Amount = 0.0
    input_dropout: Share = 0.0
    feature_dropout: Share = 0.0
    dropout: Share = 0.0
    margin: Amount = 0.0
    """In training, the head start of a tagging for each labelled token that it leaves out."""
    polarity_smoothing: Share = 0.0
    """In training, the share of each polarity label that is spread over all of them."""
    device: str = "cpu"
    """A torch device, or "auto" for a GPU where there is one."""
    language: str = ENGLISH
    """The language of the sentences that it learns from."""

    @model_validator(mode="wrap")
    @classmethod
    def _in_plain_words(cls, values: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(values)
        except ValidationError as error:
            first = error.errors()[0]
            wanted = (
                first["msg"].replace("Input should", "it must").replace("Tuple should", "it must")
            )
            raise RncrfError(
                f'The setting "{first["loc"][0]}" is {first["input"]!r}; {wanted}.'
            ) from None

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            self._refuse("language", "a language's code, such as fr")
        if self.window % 2 == 0:
            self._refuse("window", "an odd number")
        if self.encoder is None and self.fine_tune:
            self._refuse("encoder", "a name or folder to fine-tune")
        if self.encoder is not None and self.inputs == "vectors":
            raise RncrfError(
                f'The "{self.preset}" preset reads word vectors and takes no encoder. '
                'Use "default" or "accurate".'
            )

    def _refuse(self, name: str, wanted: str) -> None:
        raise RncrfError(f'The setting "{name}" is {getattr(self, name)!r}; it must be {wanted}.')

    def to_json(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
        }

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Settings":
        # Stored models of formats 1 and 2 name one setting more, which only their training read.
        return _changed(cls(), {k: v for k, v in values.items() if k != "frozen_first"})


def _changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    known = [field.name for field in fields(Settings)]
    if unknown := sorted(set(changes) - set(known)):
        raise RncrfError(f'There is no setting "{unknown[0]}". There are: {", ".join(known)}.')
    return replace(settings, **changes)


_WORD_FEATURES: Final = ("word", "prefix4", "suffix3", "shape", "pos", "relation")
_WIDER_FEATURES: Final = ("word[-2]", "word[2]", "word[-1] word", "word word[1]")
"""An encoder makes these needless."""
_CONTEXT_FEATURES: Final = (
    *_WORD_FEATURES,
    *("prefix2", "prefix3", "prefix5", "suffix1", "suffix2", "suffix4"),
    *("word[-1]", "word[1]"),
    *("pos[-1]", "pos[1]", "pos[-1] pos", "pos pos[1]", "word pos", "shape[-1] shape"),
    *("word[head]", "word[head] relation", "pos[head] relation", "word relation"),
)

_DEFAULT: Final = Settings(
    encoder=ROBERTA,
    encoder_layers=_FROZEN_LAYERS[ROBERTA],
    hidden_features=("shape", "pos", "relation"),
    tag_features=_CONTEXT_FEATURES,
    fewest_texts=3,
    minimum_steps=200,
    feature_learning_rate=0.07,
    input_dropout=0.25,
    feature_dropout=0.3,
    dropout=0.2,
    weight_decay=1.0,
    device="auto",
)

_ACCURATE: Final = replace(
    _DEFAULT,
    preset="accurate",
    encoder_layers=(-1,),
    fine_tune=True,
    epochs=6,
    batch_size=16,
    learning_rate=0.001,
    input_dropout=0.1,
)

PRESETS: Final[dict[str, Settings]] = {
    "default": _DEFAULT,
    "fast": replace(_DEFAULT, preset="fast", encoder=MINILM, encoder_layers=_MINILM_LAYERS),
    "offline": replace(
        _DEFAULT,
        preset="offline",
        encoder=None,
        encoder_layers=_MINILM_LAYERS,
        hidden_features=_WORD_FEATURES,
        tag_features=(*_CONTEXT_FEATURES, *_WIDER_FEATURES),
        dimension=48,
        feature_learning_rate=0.2,
        weight_decay=0.5,
        margin=1.0,
        device="cpu",
    ),
    "paper": Settings(
        preset="paper",
        inputs="vectors",
        tune_vectors=True,
        dimension=300,
        composer="tree",
        composer_size=50,
        window=5,
        pretraining_epochs=4,
        optimiser="sgd",
        epochs=2,
        minimum_steps=2000,
        batch_size=1,
        learning_rate=0.02,
        learning_rate_decay=3.0,
        gradient_limit=5.0,
    ),
    "accurate": _ACCURATE,
}


def preset_settings(name: str, **changes: Any) -> Settings:
    """Return a preset by name, with some of its settings changed. A language picks the encoder."""
    if name not in PRESETS:
        raise RncrfError(f'There is no preset "{name}". There are: {", ".join(PRESETS)}.')
    language = language_named(str(changes.get("language", ENGLISH))).code
    changes = {**changes, "language": language}
    if language != ENGLISH and name in MULTILINGUAL_ENCODERS:
        changes.setdefault("encoder", MULTILINGUAL_ENCODERS[name])
    if name in FROZEN_PRESETS and "encoder" in changes:
        changes.setdefault("encoder_layers", _FROZEN_LAYERS.get(changes["encoder"], _MINILM_LAYERS))
    return _changed(PRESETS[name], changes)
