"""Everything an operator can set, from AUTOK_* environment variables."""

from base64 import b64decode
from contextlib import suppress
from typing import Annotated, Literal, Self

from proclimits import get_memory_budget
from pydantic import (
    AfterValidator,
    BeforeValidator,
    DirectoryPath,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from autok.errors import AutokError
from autok.limits import Limits
from autok.storage.location import Scope
from autok_jobs.server.url import check_url
from autok_jobs.webhook_urls import Address

_LEAST_SECRET_BYTES = 24  # as the Standard Webhooks specification asks
_JOB_SHARE = 0.8  # stops a job before the system does, which may kill every process of the container


def share_of_memory_limit(share: float) -> int | None:
    """In bytes, or None unless this process's container has a memory limit."""
    budget = get_memory_budget()
    return int(share * budget.limit) if budget else None


def _split(words: str | list[str]) -> list[str]:
    return words.replace(",", " ").split() if isinstance(words, str) else words


def _split_at_commas(urls: str | list[str]) -> list[str]:
    """A folder's name may hold a space."""
    return [url.strip() for url in urls.split(",") if url.strip()] if isinstance(urls, str) else urls


Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]
RedisUrl = Annotated[str, Field(pattern="^(rediss?|unix)://"), AfterValidator(check_url)]


class Settings(BaseSettings, Limits):
    """docs/operating.md describes each setting."""

    model_config = SettingsConfigDict(env_prefix="AUTOK_", env_ignore_empty=True)

    redis_url: RedisUrl = Field(default="redis://127.0.0.1:6379/0", repr=False)
    redis_folder: DirectoryPath | None = None
    api_keys: Words = Field(default=[], repr=False)
    allowed_hosts: Words = []
    webhook_urls: Words = Field(default=[], repr=False)
    webhook_secret: str = Field(default="", repr=False)
    data_urls: Annotated[list[str], NoDecode, BeforeValidator(_split_at_commas)] = []
    data_outage_seconds: PositiveFloat = 120
    max_queued_jobs: PositiveInt = 1000
    max_storage_bytes: PositiveInt | None = None
    max_model_bytes: PositiveInt = 2**27  # half of what a process caches
    max_job_memory_bytes: PositiveInt | None = Field(
        default_factory=lambda: share_of_memory_limit(_JOB_SHARE)
    )
    busy_seconds: PositiveFloat = 20
    retention_days: float = Field(default=30, gt=0, le=36500)
    lease_seconds: float = Field(default=8, ge=1)
    hung_seconds: PositiveFloat = 600
    short_job_seconds: PositiveFloat = 60
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"

    @field_validator("webhook_urls")
    @classmethod
    def _check_prefixes(cls, prefixes: list[str]) -> list[str]:
        for prefix in prefixes:
            Address.parse(prefix)
            if "?" in prefix:
                raise ValueError("a prefix takes no query")
        return prefixes

    @field_validator("data_urls")
    @classmethod
    def _check_data_urls(cls, prefixes: list[str]) -> list[str]:
        Scope(prefixes)
        return prefixes

    @field_validator("webhook_secret")
    @classmethod
    def _check_secret(cls, secret: str, info: ValidationInfo) -> str:
        with suppress(ValueError):
            key = b64decode(secret.removeprefix("whsec_") + "==")
            if len(key) >= _LEAST_SECRET_BYTES or not info.data.get("webhook_urls"):
                return secret
        raise ValueError(f"webhooks need whsec_ and then at least {_LEAST_SECRET_BYTES} bytes in base64")

    @classmethod
    def load(cls) -> Self:
        """Read the environment, raising an `AutokError` that names the variable at fault, never its value."""
        try:
            return cls()
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            prefix = f"AUTOK_{str(problem['loc'][0]).upper()}: "
            cause = problem["msg"].removeprefix("Value error, ").removeprefix(prefix)
            raise AutokError(prefix + cause) from None

    def for_uploads_of(self, most_bytes: int) -> Self:
        """For a request whose body has a limit of its own."""
        return self.model_copy(update={"max_upload_bytes": min(most_bytes, self.max_upload_bytes)})

    @property
    def limits(self) -> Limits:
        """Without the other settings, whose secrets must not travel with a round."""
        return Limits(**self.model_dump(include=set(Limits.model_fields)))

    @property
    def scope(self) -> Scope:
        """Where sources and destinations may lie."""
        return Scope(self.data_urls)

    @property
    def retention_seconds(self) -> float:
        return self.retention_days * 86400
