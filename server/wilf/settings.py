"""The one settings model. Flags and editor settings win over `WILF_*` variables, those over the
project's `wilf.toml`, and that over the user's own `wilf.toml`."""

import tomllib
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError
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


class LlmSettings(Section):
    base_url: str | None = None
    model: str | None = None
    api_key: SecretStr | None = None


class KiminaSettings(Section):
    url: str | None = None
    api_key: SecretStr | None = None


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
    max_depth: int = Field(3, ge=0, description="How deep the holes of sketches may nest.")
    max_workers: int = Field(4, ge=2, description="Most Lean workers alive at once.")
    idle_timeout: float = Field(600, gt=0, description="Seconds until an idle worker is closed.")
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
