"""TFusion: a small network on a text's LDA topics, joined with a transformer's reading of it."""

import json
import shutil
import tempfile
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

import numpy as np
import optuna
import torch
from tokenizers import Tokenizer, models
from torch import Tensor, nn
from transformers import PreTrainedModel

from hatesieve.evaluation.reports import write_page
from hatesieve.model.folder import TOPICS
from hatesieve.model.topics import Topics
from hatesieve.scanning.output import whole_file
from hatesieve.text.steps import Preparer
from hatesieve.training.batches import Examples
from hatesieve.training.engine import Settings, train
from hatesieve.training.job import Fitted, Job
from hatesieve.training.methods.layers import Classifier, Objective
from hatesieve.training.methods.lda import TopicFitter, TopicSettings, search_topics
from hatesieve.training.methods.topic_plots import topics_page
from hatesieve.training.methods.tuning import job_encoder, tune
from hatesieve.training.networks import Network
from hatesieve.training.output import TOPICS_PAGE
from hatesieve.training.splitting import sampled
from hatesieve.training.task import Rows

_FUSION_WIDTH = 128
_TOPIC_SETTINGS = "settings.json"
_TRIALS, _RANDOM_TRIALS, _TRIAL_ROWS = 12, 5, 2000


@dataclass(frozen=True)
class StreamSettings:
    """The network on the topics. The defaults are those that the paper's search found."""

    layers: int = 3
    width: int = 64
    dropout: float = 0.09
    rate: float = 6e-4

    def build(self, topics: int) -> nn.Sequential:
        widths = pairwise([topics, *[self.width] * self.layers])
        blocks = ((nn.Linear(*pair), nn.ReLU(), nn.Dropout(self.dropout)) for pair in widths)
        return nn.Sequential(*(layer for block in blocks for layer in block))

    def training(self, rows: int, seed: int, steps: int) -> Settings:
        size = int(np.clip(rows // 30, 4, 64))
        return Settings(
            epochs=max(2, min(30, round(steps * size / rows))),
            learning_rate=self.rate,
            most_rows_per_batch=size,
            patience=10,
            seed=seed,
        )


class TopicNetwork(Network):
    """The topics-only baseline. It takes no notice of the tokens."""

    def __init__(
        self, objective: Objective, stream: StreamSettings, *, topics: int, outputs: int
    ) -> None:
        super().__init__()
        self.objective = objective
        self.layers = stream.build(topics).append(nn.Linear(stream.width, outputs))

    def forward(self, ids: Tensor, mask: Tensor | None, topics: Tensor) -> Tensor:
        return self.layers(topics)

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.objective(logits, labels)


class FusionNetwork(Classifier):
    """The first token through one hidden layer, as in DistilBERT's classifier. With a stream of
    topics, both last hidden layers are joined and pass through a third."""

    def __init__(
        self,
        encoder: PreTrainedModel,
        objective: Objective,
        stream: StreamSettings | None,
        *,
        topics: int,
        outputs: int,
    ) -> None:
        super().__init__(encoder, objective)
        self.text = nn.Sequential(nn.Linear(self.width, self.width), nn.ReLU(), nn.Dropout(0.2))
        self.stream = stream.build(topics) if stream else None
        self.head: nn.Module = nn.Linear(_FUSION_WIDTH if stream else self.width, outputs)
        if stream:
            joining = nn.Linear(self.width + stream.width, _FUSION_WIDTH)
            self.head = nn.Sequential(joining, nn.ReLU(), nn.Dropout(0.1), self.head)

    def forward(self, ids: Tensor, mask: Tensor | None, topics: Tensor | None = None) -> Tensor:
        text = self.text(self.tokens(ids, mask)[:, 0])
        return self.head(torch.cat([text, self.stream(topics)], dim=1) if self.stream else text)


def _no_tokenizer() -> Tokenizer:
    """Every text is one token."""
    return Tokenizer(models.WordLevel({"text": 0}, unk_token="text"))


def _search_stream(job: Job, objective: Objective, topics: Topics, count: int) -> StreamSettings:
    """Bayesian optimisation of the topics-only network's validation loss, in the paper's ranges."""
    seed, prepare = job.options.seed, Preparer(job.network_steps)
    training, validation = (
        Examples.encode(prepare(rows.texts), rows.labels, _no_tokenizer(), 8, topics)
        for rows in (sampled(part, _TRIAL_ROWS, seed) for part in (job.training, job.validation))
    )

    def validation_loss(trial: optuna.Trial) -> float:
        stream = StreamSettings(
            trial.suggest_int("layers", 1, 5),
            trial.suggest_categorical("width", (8, 16, 32, 64)),
            trial.suggest_float("dropout", 0.05, 0.2),
            trial.suggest_float("rate", 1e-5, 1e-3, log=True),
        )
        torch.manual_seed(seed)
        network = TopicNetwork(objective, stream, topics=count, outputs=len(job.task.outputs))
        settings = stream.training(len(training), seed, steps=200)
        with tempfile.TemporaryDirectory() as scratch:
            checkpoint = Path(scratch, "trial.pt")
            return min(train(network, training, validation, settings, checkpoint=checkpoint))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(asdict(StreamSettings()))
    study.optimize(validation_loss, _TRIALS)
    return StreamSettings(**study.best_params)


def _write_topics(job: Job, rows: Rows, folder: Path) -> None:
    seed, classes = job.options.seed, len(job.task.outputs) + (not job.task.exclusive)
    settings = search_topics(rows, classes, seed) if job.options.search else TopicSettings(classes)
    fitter = TopicFitter(rows, seed)
    lda = fitter.fit(settings)
    page = topics_page(
        job.task, rows.labels, lda.transform(fitter.counts), fitter.lemmas, lda.components_
    )
    write_page(page, folder / TOPICS_PAGE)
    fitter.for_scoring(lda).save(folder / TOPICS)
    with whole_file(folder / _TOPIC_SETTINGS) as file:
        file.write(json.dumps(asdict(settings)).encode())


def _fit_topics(job: Job) -> tuple[Topics, TopicSettings]:
    """On the training rows alone. A resumed run, or another variant, picks the fit up."""
    rows = replace(job.training, texts=Preparer(job.network_steps)(job.training.texts))
    what = repr((rows.fingerprint(), job.task, job.options.seed, job.options.search))
    kept = job.checkpoints / f"topics-{sha256(what.encode()).hexdigest()[:16]}"
    if not (kept / _TOPIC_SETTINGS).exists():
        _write_topics(job, rows, kept)
    for name in (TOPICS, TOPICS_PAGE):
        shutil.copyfile(kept / name, job.folder / name)
    settings = TopicSettings(**json.loads((kept / _TOPIC_SETTINGS).read_bytes()))
    return Topics.load(job.folder / TOPICS), settings


def fit(job: Job) -> Fitted:
    options, outputs = job.options, len(job.task.outputs)
    variant = options.chosen_variant
    encoder, tokenizer = (None, _no_tokenizer()) if variant == "topics" else job_encoder(job)
    objective = Objective(job.task, job.training.labels, balance=0.5)
    network: Network
    if variant == "encoder":
        network = FusionNetwork(encoder, objective, None, topics=0, outputs=outputs)
        return tune(job, network, tokenizer).fitted(network)

    job.say("Fitting the topics" + ", and searching for their settings" * options.search + ".")
    topics, found = _fit_topics(job)
    count = found.topics
    stream = _search_stream(job, objective, topics, count) if options.search else StreamSettings()
    torch.manual_seed(options.seed)
    if variant == "topics":
        network = TopicNetwork(objective, stream, topics=count, outputs=outputs)
        settings = stream.training(len(job.training), options.seed, steps=1500)
    else:
        network = FusionNetwork(encoder, objective, stream, topics=count, outputs=outputs)
        settings = None
    tuned = tune(job, network, tokenizer, topics=topics, head_rate=stream.rate, settings=settings)
    tuned.details["choices"] |= asdict(found) | {
        f"topic network {name}": float(f"{value:.2g}") if type(value) is float else value
        for name, value in asdict(stream).items()
    }
    return tuned.fitted(network)
