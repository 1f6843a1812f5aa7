"""One exception for each error code."""

from typing import Any, ClassVar


class WakefulError(Exception):
    """`message` is written for a model, so it can be handed to one as a tool's result."""

    code: ClassVar[str] = "error"

    def __init__(
        self,
        message: str,
        answer: dict[str, Any] | None = None,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.answer: dict[str, Any] = answer or {"ok": False, "code": self.code, "error": message}
        self.problems: list[str] = self.answer.get("problems") or [message]
        self.status = status
        self.retry_after = retry_after


class Invalid(WakefulError):
    code = "invalid"


class Unauthorized(WakefulError):
    code = "unauthorized"


class Forbidden(WakefulError):
    code = "forbidden"


class NotFound(WakefulError):
    code = "not_found"


class Conflict(WakefulError):
    code = "conflict"


class Limit(WakefulError):
    code = "limit"


class TooLarge(WakefulError):
    code = "too_large"


class KeyReused(WakefulError):
    code = "key_reused"


class RateLimited(WakefulError):
    code = "rate_limited"


class Unavailable(WakefulError):
    """The call may or may not have taken effect."""

    code = "unavailable"


class Unreachable(Unavailable):
    """No answer came, or none that was Wakeful's."""


BY_CODE = {each.code: each for each in WakefulError.__subclasses__()}
