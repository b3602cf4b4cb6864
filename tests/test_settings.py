import os

import platformdirs
import pytest

from wilf.errors import WilfError
from wilf.settings import load_settings


@pytest.fixture(autouse=True)
def own_file(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("WILF_")]:
        monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setattr(platformdirs, "user_config_path", lambda name: tmp_path / "user")
    return tmp_path / "user/wilf.toml"


def test_flags_beat_variables_beat_the_project_beats_the_user(tmp_path, own_file, monkeypatch):
    names = ["timeout", "check_timeout", "tactic_timeout", "max_depth"]
    own_file.write_text("".join(f"{name} = 1\n" for name in names))
    text = "\ufeff" + "".join(f"{name} = 2\r\n\r\n" for name in names[:3])
    (tmp_path / "wilf.toml").write_bytes(text.encode())
    for name in names[:2]:
        monkeypatch.setenv(f"WILF_{name.upper()}", "3")
    settings = load_settings(tmp_path, timeout=4, max_depth=None)
    assert [getattr(settings, name) for name in names] == [4, 3, 2, 1]


@pytest.mark.parametrize(
    "line", ['lean = "./evil"', 'cache_dir = "."', 'llm.base_url = "x"', '[kimina]\nurl = "x"']
)
def test_a_project_chooses_no_program_and_no_address(tmp_path, line):
    (tmp_path / "wilf.toml").write_text(line)
    with pytest.raises(WilfError, match="cannot set"):
        load_settings(tmp_path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("timeout = ", "line 1"), ("timeout = nan", "timeout"), ("timeuot = 3", "timeuot")],
)
def test_a_bad_file_names_the_cause(own_file, line, cause):
    own_file.write_text(line + "\n")
    with pytest.raises(WilfError, match=cause):
        load_settings()


def test_keys_are_never_shown(monkeypatch):
    monkeypatch.setenv("WILF_LLM__API_KEY", "hush")
    settings = load_settings()
    assert settings.llm.api_key.get_secret_value() == "hush" and "hush" not in repr(settings)
