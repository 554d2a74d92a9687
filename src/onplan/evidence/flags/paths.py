"""What a file is, going by its path alone. Every `done` asks, so this module compiles and imports nothing."""

from __future__ import annotations

_LANGUAGES = {
    "python": "py",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "ruby": "rb",
    "shell": "sh bash bats",
    "powershell": "ps1",
    "java": "java",
    "kotlin": "kt",
    "csharp": "cs",
    "php": "php",
    "swift": "swift",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}
_PROSE = frozenset("md mdx rst adoc png jpg jpeg gif svg".split())
_PROSE_NAMES = ("readme", "changelog", "changes", "license", "authors", "news", "notice", ".gitignore")
_FOREIGN_FOLDERS = frozenset("node_modules vendor vendored third_party site-packages .venv dist .yarn".split())
_SAMPLE_FOLDERS = frozenset(
    "testdata test-data test_data fixtures __fixtures__ __snapshots__ snapshots templates".split()
)
_TEST_FOLDERS = frozenset(
    "test tests spec e2e cypress testdata testcases testfixtures unittests "
    "testutil testutils testhelper testhelpers testsuite".split()
)
# Only underscores, however many, set these apart from the product.
_MARKED_TEST_FOLDERS = _TEST_FOLDERS | {"fixture", "fixtures", "snapshots", "mock", "mocks", "specs"}
_TOP_TEST_FOLDERS = ("testing", "fixtures", "t")  # deeper down, these are as often part of the product
_TEST_FOLDER_STARTS = ("test_", "test-", "tests_", "tests-", "e2e-", "e2e_")
_TEST_FOLDER_ENDS = ("_test", "-test", "_tests", "-tests", ".tests", ".test", "-e2e", "_e2e", "-snapshots")
_JAVASCRIPT_ENDS = (".test", ".spec", "_test", "-test", "-spec", ".cy", ".e2e", ".test-d", ".tst")
_TEST_HELPERS = frozenset(
    "conftest setuptests testutil testutils test_utils test-utils test-helpers test-setup testhelpers".split()
)
_CI_FILES = (".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "taskfile.yml")
_CI_FOLDERS = (".github/workflows/", ".github/actions/", ".circleci/", ".buildkite/", ".forgejo/workflows/")
_SETTINGS_FILES = frozenset(
    "pyproject.toml setup.cfg tox.ini pytest.ini .pytest.ini pytest.toml .coveragerc mypy.ini .mypy.ini ruff.toml "
    ".ruff.toml .flake8 .pylintrc pyrightconfig.json cargo.toml nextest.toml package.json .eslintignore .rspec "
    "codecov.yml .codecov.yml .pre-commit-config.yaml biome.json biome.jsonc .rubocop.yml".split()
)
_SETTINGS_STARTS = (
    *("tsconfig.", ".eslintrc", "eslint.config.", "jest.config.", "vitest.config.", "vite.config.", ".mocharc"),
    *("playwright.config.", ".nycrc", ".c8rc", ".golangci."),
)
_RUNNER_SCRIPTS = frozenset("test tests lint check checks ci typecheck verify coverage".split())


def _split(path: str) -> tuple[list[str], str, str]:
    """The folders, the name without its suffix, and the suffix."""
    *folders, name = path.split("/")
    stem, _, suffix = name.rpartition(".")
    return (folders, stem, suffix.lower()) if stem else (folders, name, "")


def stem(path: str) -> str:
    return _split(path)[1]


def is_test_name(path: str) -> bool:
    """Whether the file's own name is one that test runners collect."""
    _, name, suffix = _split(path)
    language = _BY_SUFFIX.get(suffix)
    if language == "go":
        return name.endswith("_test")
    if language in ("java", "kotlin", "csharp", "php", "swift"):
        return name.endswith(("Test", "Tests"))
    if language == "rust":
        return name == "tests" or name.endswith(("_test", "_tests"))
    if suffix == "bats" or (name == "tests" and language == "python"):
        return True
    if language in ("javascript", "typescript", "tsx"):
        return name == "test" or name.endswith(_JAVASCRIPT_ENDS)
    if language or suffix in ("c", "cc", "cpp", "exs", "dart", "lua"):
        ends = ("_test", "_spec") if language == "ruby" else ("_test", ".test", ".tests")
        return name.lower().startswith("test_") or name.lower().endswith(ends)
    return False


def is_test_path(path: str) -> bool:
    """Test files, and what serves only them: helpers, fixtures, conftest files and snapshots."""
    folders, name, suffix = _split(path)
    if is_test_name(path) or suffix in ("snap", "golden", "ambr"):
        return True
    if name.lower() in _TEST_HELPERS or name in ("jest.setup", "vitest.setup"):
        return True
    if path == "test.py" or (suffix == "py" and name.startswith("tests_")):  # a package's test.py is often product
        return True
    if folders and folders[0] in _TOP_TEST_FOLDERS:
        return True
    return any(
        folder in _TEST_FOLDERS
        or (folder.startswith("_") and folder.strip("_") in _MARKED_TEST_FOLDERS)
        or folder.startswith(_TEST_FOLDER_STARTS)
        or folder.endswith(_TEST_FOLDER_ENDS)
        for folder in map(str.lower, folders)
    )


def is_prose(path: str) -> bool:
    folders, name, suffix = _split(path)
    if suffix in _BY_SUFFIX:
        return False
    return suffix in _PROSE or name.lower().startswith(_PROSE_NAMES) or folders[:1] in (["docs"], ["doc"])


def _is_inert(folders: list[str]) -> bool:
    """Other people's code, and code that tests only use as input."""
    return not _FOREIGN_FOLDERS.isdisjoint(folders) or not _SAMPLE_FOLDERS.isdisjoint(folders)


def language_name(path: str) -> str:
    """Empty for a file that is not read as code."""
    folders, name, suffix = _split(path)
    if _is_inert(folders) or name.endswith(".min"):
        return ""
    if not suffix and name.startswith(("test_", "test-")) and is_test_path(path):
        return "shell"  # if its first line agrees
    return _BY_SUFFIX.get(suffix, "")


def config_kind(path: str) -> str:
    """How a file decides what is checked: "ci", "make", "script", "settings", or empty if it does not."""
    folders, name, suffix = _split(path.lower())
    whole = path.lower().rpartition("/")[2]
    if _is_inert(folders):
        return ""
    if whole in _CI_FILES or (suffix in ("yml", "yaml") and path.startswith(_CI_FOLDERS)):
        return "ci"
    if whole in ("makefile", "gnumakefile", "justfile", ".justfile") or suffix == "mk":
        return "make"
    if whole in _SETTINGS_FILES or whole.startswith(_SETTINGS_STARTS):
        return "settings"
    is_runner = name.removeprefix("run").lstrip("-_") in _RUNNER_SCRIPTS or folders[:1] in (["ci"], [".ci"], [".husky"])
    return "script" if is_runner and suffix in ("sh", "bash", "") else ""
