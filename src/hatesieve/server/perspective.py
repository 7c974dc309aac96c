"""Perspective's `analyze` and `suggestscore`, answered by our model."""

import json
from itertools import accumulate
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from hatesieve.result import Result, Sentence
from hatesieve.server.replies import Refusal, invalid
from hatesieve.server.service import Service, refuse_if_too_long

ATTRIBUTES = {
    "TOXICITY": "offensive",
    "SEVERE_TOXICITY": "severe",
    "IDENTITY_ATTACK": "hate",
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
}
_UNDETERMINED = "und"


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, allow_inf_nan=False)


class _Comment(_Message):
    text: str | None = None
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] | None = None


class _Request(_Message):
    comment: _Comment | None = None
    languages: list[str] | None = Field(None, max_length=50)
    client_token: str | None = None

    def text(self) -> str:
        if not (self.comment and self.comment.text):
            raise Refusal(400, "COMMENT_EMPTY", "Comment must be non-empty.")
        refuse_if_too_long(self.comment.text, "Comment text too long.")
        return self.comment.text

    def echo(self) -> dict[str, str]:
        return {} if self.client_token is None else {"clientToken": self.client_token}


class _Wanted(_Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = None


class _Analyze(_Request):
    requested_attributes: dict[str, _Wanted | None] | None = Field(None, max_length=100)
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None


class _Score(_Message):
    value: float = Field(0, ge=0, le=1)


class _Suggested(_Message):
    summary_score: _Score | None = None


class _Suggest(_Request):
    attribute_scores: dict[str, _Suggested] | None = Field(None, max_length=100)


Parsed = TypeVar("Parsed", bound=_Request)


def _parsed(kind: type[Parsed], body: bytes) -> Parsed:
    try:
        return kind.model_validate(json.loads(body))
    except ValidationError as error:
        raise invalid(error.errors()) from error
    except (ValueError, RecursionError) as error:
        raise Refusal(400, "INVALID_REQUEST", "Invalid JSON payload received.") from error


def _our_score(attribute: str) -> str | None:
    return ATTRIBUTES.get(attribute.removesuffix("_EXPERIMENTAL"))


def _in_utf16(text: str, sentences: list[Sentence]) -> list[Sentence]:
    """Perspective's offsets count a character beyond U+FFFF, such as an emoji, as two."""
    if text.isascii():
        return sentences
    units = [0, *accumulate(1 + (character > "\uffff") for character in text)]
    return [Sentence(units[each.start], units[each.end], each.scores) for each in sentences]


def _detected_languages(result: Result) -> list[str]:
    return [_UNDETERMINED if result.language == "other" else result.language]


def _language_refusal(attribute: str, requested: list[str]) -> Refusal:
    detail = {
        "detectedLanguages": [_UNDETERMINED],
        "requestedLanguages": requested,
        "attribute": attribute,
    }
    named = (
        ", ".join(code for code in requested if code[:2].lower() not in ("en", "ar"))
        or _UNDETERMINED
    )
    message = f"Attribute {attribute} does not support request languages: {named[:100]}"
    return Refusal(
        400,
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        message,
        {"languageNotSupportedByAttributeError": detail},
    )


def _label_of(suggested: dict[str, float]) -> str:
    """Empty where the scores do not settle it, as for a moderator's APPROVED or DELETED."""
    ours = {score: value >= 0.5 for name, value in suggested.items() if (score := _our_score(name))}
    if any(ours.values()):
        return "hate" if ours.get("hate") else "offensive"
    return "clean" if "offensive" in ours else ""


class Perspective:
    def __init__(self, service: Service) -> None:
        self._service, detector = service, service.detector
        self._scale = detector.manifest.toxicity_scale.get(detector.mode)

    def _score(self, scores: dict[str, float], name: str) -> dict[str, Any]:
        value = scores[name]
        if name == "offensive" and self._scale:
            ours, theirs = self._scale
            value = round(float(np.interp(value, ours, theirs)), 4)
        return {"value": value, "type": "PROBABILITY"}

    def _wanted(self, request: _Analyze) -> dict[str, tuple[str, float]]:
        """By attribute, our score and the least value to report."""
        if self._scale is None:
            raise Refusal(
                400, "INVALID_REQUEST", "This server's model does not have Perspective's scores."
            )
        if not request.requested_attributes:
            raise Refusal(400, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes")
        wanted = {}
        for attribute, options in request.requested_attributes.items():
            if score := _our_score(attribute):
                wanted[attribute] = score, (options.score_threshold if options else None) or 0.0
            elif not request.drop_unsupported_attributes:
                raise Refusal(
                    400, "INVALID_REQUEST", f"Unknown requested attribute: {attribute[:100]}"
                )
        return wanted

    async def analyze(self, body: bytes) -> dict[str, Any]:
        request = _parsed(_Analyze, body)
        text, wanted = request.text(), self._wanted(request)
        (result,) = await self._service.lanes.check([text])
        # Callers send "en" for any locale that they do not know, so the text decides.
        unflagged = result.label not in self._service.detector.manifest.labels
        if result.language == "other" and unflagged and wanted:
            if not request.drop_unsupported_attributes:
                raise _language_refusal(next(iter(wanted)), request.languages or [])
            wanted = {}
        parts = [Sentence(0, len(text), result.scores)]
        if request.span_annotations and wanted:
            parts = await self._service.lanes.call(self._service.detector.sentences, text) or parts
        parts, attributes = _in_utf16(text, parts), {}
        for attribute, (name, least) in wanted.items():
            summary = self._score(result.scores, name)
            spans = [
                {"begin": p.start, "end": p.end, "score": self._score(p.scores, name)}
                for p in parts
            ]
            if summary["value"] >= least:
                kept = [span for span in spans if span["score"]["value"] >= least]  # type: ignore[index]
                attributes[attribute] = {"spanScores": kept, "summaryScore": summary}
        detected = _detected_languages(result)
        return {
            "attributeScores": attributes,
            "languages": request.languages or detected,
            "detectedLanguages": detected,
            **request.echo(),
        }

    async def suggestscore(self, body: bytes) -> dict[str, Any]:
        request = _parsed(_Suggest, body)
        text, scores = request.text(), request.attribute_scores or {}
        suggested = {
            name[:100]: each.summary_score.value
            for name, each in scores.items()
            if each.summary_score
        }
        if not scores:
            raise Refusal(400, "INVALID_REQUEST", "Missing attribute_scores")
        (result,) = await self._service.lanes.check([text])
        await self._service.correct(text, _label_of(suggested), "suggestscore", suggested)
        detected = _detected_languages(result)
        return {
            "detectedLanguages": detected,
            "requestedLanguages": request.languages or [],
            **request.echo(),
        }
