"""What the routes share."""

import asyncio
from dataclasses import dataclass

from hatesieve.detector import Detector, check_size
from hatesieve.errors import TextTooLongError
from hatesieve.server.feedback import Feedback
from hatesieve.server.guard import Access
from hatesieve.server.lanes import Lanes
from hatesieve.server.replies import Refusal

MOST_TEXTS = 1000


def refuse_if_too_long(text: str, message: str | None = None) -> None:
    try:
        check_size(text)
    except TextTooLongError as error:
        raise Refusal(
            413, "COMMENT_TOO_LONG" if message else "TEXT_TOO_LONG", message or str(error)
        ) from error


@dataclass(frozen=True)
class Service:
    detector: Detector
    lanes: Lanes
    access: Access
    feedback: Feedback | None

    async def correct(
        self, text: str, label: str, source: str, suggested: dict[str, float] | None = None
    ) -> bool:
        """Whether the correction was kept."""
        if self.feedback is None:
            return False
        try:
            await asyncio.to_thread(self.feedback.add, text, label, source, suggested)
        except OSError as error:
            raise Refusal(
                503, "NOT_STORED", f"The correction could not be stored: {error.strerror}."
            ) from error
        return True
