"""The one settings model. Flags and editor settings win over `WILF_*` variables, those over the
project's `wilf.toml`, and that over the user's own `wilf.toml`."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from wilf.errors import WilfError

FILE_NAME = "wilf.toml"

# A project's file comes with a clone, so it cannot choose a program, an address or a folder.
PROJECT_KEYS = frozenset({"timeout", "check_timeout", "tactic_timeout", "max_depth"})


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def _key(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("a key is one line of ASCII")
    return SecretStr(text)


def _address(text: str) -> str:
    url = urlsplit(text.strip())
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("an address starts with http:// or https:// and names a host")
    if "@" in url.netloc or url.query:
        raise ValueError("an address holds no password or query: set api_key")
    return text.strip().rstrip("/")


Key = Annotated[SecretStr, AfterValidator(_key)]
Address = Annotated[str, AfterValidator(_address)]
Addresses = Annotated[str, AfterValidator(lambda text: ",".join(map(_address, text.split(","))))]
Role = Literal["prover", "sketcher", "formalizer", "judge", "queries"]

NO_MODEL = "No model is set. To add one, set WILF_LLM__BASE_URL and WILF_LLM__MODEL."


class EndpointSettings(Section):
    base_url: Address | None = None
    model: str | None = None
    api_key: Key | None = None
    style: Literal["goedel", "kimina", "chat"] | None = Field(
        None, description="The form of prompts. By default it follows the model's name."
    )
    temperature: float | None = Field(None, ge=0)
    reply_tokens: int = Field(16_384, gt=0, description="Most tokens in one reply.")
    request_timeout: float = Field(600, gt=0, description="Seconds to wait for one reply.")


class LlmSettings(EndpointSettings):
    """The default endpoint, what each role changes in it, and the limits of one search."""

    prover: EndpointSettings = EndpointSettings()
    sketcher: EndpointSettings = EndpointSettings()
    formalizer: EndpointSettings = EndpointSettings()
    judge: EndpointSettings = EndpointSettings()
    queries: EndpointSettings = EndpointSettings()

    samples: int = Field(4, ge=0, description="Direct proofs asked for at each goal.")
    corrections: int = Field(2, ge=0, description="Times that one answer is sent back to be fixed.")
    sketches: int = Field(3, ge=0, description="Decompositions tried at each goal.")
    concurrency: int = Field(4, ge=1, description="Most requests at once, for one hole.")
    retries: int = Field(2, ge=0, description="Times that a failed request is sent again.")
    timeout: float = Field(900, gt=0, description="Seconds of model search for one hole.")
    tokens: int = Field(400_000, gt=0, description="Tokens, in and out, for one hole.")

    def endpoint(self, role: Role) -> EndpointSettings | None:
        """The role's settings over the default ones. A key never follows to another address."""
        own: EndpointSettings = getattr(self, role)
        values = {name: getattr(self, name) for name in EndpointSettings.model_fields}
        if own.base_url not in (None, self.base_url):
            values["api_key"] = None
        if own.model:
            values["style"] = None
        merged = EndpointSettings(**values | own.model_dump(exclude_unset=True, exclude_none=True))
        return merged if merged.base_url and merged.model else None

    @property
    def configured(self) -> bool:
        return any(self.endpoint(role) for role in ("prover", "sketcher"))


class KiminaSettings(Section):
    url: Addresses | None = Field(None, description="One server, or several between commas.")
    api_key: Key | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WILF_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
    )

    timeout: float = Field(10, gt=0, description="Seconds of model-free search for one hole.")
    check_timeout: float = Field(60, gt=0, description="Seconds for Lean to check one proof.")
    tactic_timeout: float = Field(2, gt=0, description="Seconds for one tactic of the portfolio.")
    file_timeout: float = Field(600, gt=0, description="Seconds to import and read one file.")
    audit_timeout: float = Field(5, gt=0, description="Seconds to audit one pair or one proof.")
    max_depth: int = Field(3, ge=0, description="How deep the holes of sketches may nest.")
    max_workers: int = Field(4, ge=2, description="Most Lean workers alive at once.")
    idle_timeout: float = Field(600, gt=0, description="Seconds until an idle worker is closed.")
    background: bool = Field(True, description="In an editor, try the holes near the cursor.")
    worker_memory: int = Field(8192, ge=256, description="Megabytes that one worker may allocate.")
    lean: Path | None = Field(None, description="The `lean` program, instead of searching for it.")
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("wilf"))
    llm: LlmSettings = LlmSettings()
    kimina: KiminaSettings = KiminaSettings()


def load_settings(root: Path | None = None, **overrides: Any) -> Settings:
    """The settings for the project in `root`. An override that is `None` counts as not given."""
    files = [_read(platformdirs.user_config_path("wilf") / FILE_NAME)]
    if root is not None:
        files.insert(0, _read(root / FILE_NAME))
        if refused := sorted(files[0].keys() - PROJECT_KEYS):
            raise WilfError(
                f"{root / FILE_NAME}: a project's file cannot set {', '.join(refused)}; "
                f"it may set {', '.join(sorted(PROJECT_KEYS))}."
            )

    class Layered(Settings):
        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            layers = (InitSettingsSource(settings_cls, values) for values in files)
            return (init_settings, env_settings, *layers)

    try:
        layered = Layered(**{key: value for key, value in overrides.items() if value is not None})
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise WilfError(f"Bad setting. {'; '.join(causes)}.") from None
    except SettingsError as error:
        raise WilfError(f"Bad setting: {error}.") from None
    return Settings.model_construct(layered.model_fields_set, **dict(layered))


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise WilfError(f"{path}: {error}") from None
