"""Everything an operator can set, from AUTOK_* environment variables."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from autok.errors import AutokError
from autok.limits import Limits


def _split(words: str | list[str]) -> list[str]:
    return words.replace(",", " ").split() if isinstance(words, str) else words


Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings, Limits):
    """docs/operating.md describes each setting."""

    model_config = SettingsConfigDict(env_prefix="AUTOK_", env_ignore_empty=True)

    redis_url: str = Field(default="redis://127.0.0.1:6379/0", pattern="^(rediss?|unix)://", repr=False)
    api_keys: Words = Field(default=[], repr=False)
    allowed_hosts: Words = []
    max_queued_jobs: PositiveInt = 1000
    max_storage_bytes: PositiveInt | None = None
    max_job_memory_bytes: PositiveInt | None = None
    retention_days: float = Field(default=30, gt=0, le=36500)
    lease_seconds: float = Field(default=8, ge=1)
    hung_seconds: PositiveFloat = 600
    short_job_seconds: PositiveFloat = 60
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"

    @classmethod
    def load(cls) -> Self:
        """Read the environment, raising an `AutokError` that names the variable at fault, never its value."""
        try:
            return cls()
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            raise AutokError(f"AUTOK_{str(problem['loc'][0]).upper()}: {problem['msg']}") from None

    @property
    def retention_seconds(self) -> float:
        return self.retention_days * 86400
