import pytest

from tests.evidence.trees import snapshots_of


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """git reads the scratch project's settings, not the developer's."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "home/.gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/.config"))


@pytest.fixture
def snapshots(scratch):
    """Of a repository with one commit."""
    return snapshots_of(scratch.write({"a.txt": "a\n", "src/b.txt": "b\n", "plan.md": "plan\n"}).commit())
