"""What a path's name alone says of it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# These are never code, even once `git add -A` has swept them into a commit.
CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"})
# A project may track these on purpose, as fixtures or as vendored code.
_BY_PRODUCTS = CACHES.union(
    "node_modules .venv .tox .nox .eggs .hypothesis .pytype .pyre .dmypy.json .ipynb_checkpoints .import_linter_cache"
    " .coverage htmlcov .nyc_output .eslintcache .stylelintcache .parcel-cache .turbo .vite .next .gradle"
    " Thumbs.db".split()
)
_BY_PRODUCT_ENDINGS = (".pyc", ".pyo", ".egg-info", ".tsbuildinfo")
_IN_AN_ENVIRONMENT = frozenset({"bin", "lib", "lib64", "include", "share", "Scripts", "Lib", "Include", "pyvenv.cfg"})

_SECRETS = frozenset(
    ".env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dev.vars credentials credentials.json"
    " secrets.json secrets.yml secrets.yaml secrets.toml id_rsa id_dsa id_ecdsa id_ed25519".split()
)
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".tfvars", ".tfstate")
_EXAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist")


def without(paths: Iterable[str], left_out: Sequence[str]) -> list[str]:
    """`left_out` holds files, and folders that end in a slash."""
    names, folders = set(left_out), tuple(name for name in left_out if name.endswith("/"))
    return [path for path in paths if path not in names and not path.startswith(folders)]


def is_by_product(path: str) -> bool:
    """Whether running tests or tools leaves such a file or folder behind."""
    parts = path.split("/")
    if "venv" in parts[:-1] and parts[parts.index("venv") + 1] in _IN_AN_ENVIRONMENT:
        return True
    return (
        not _BY_PRODUCTS.isdisjoint(parts)
        or path.endswith(_BY_PRODUCT_ENDINGS)
        or ".egg-info/" in path
        or parts[-1].startswith(".coverage.")
    )


def is_secret(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    if name.endswith(_EXAMPLE_ENDINGS):
        return False
    return name in _SECRETS or name.endswith(_SECRET_ENDINGS) or name.startswith((".env.", "client_secret_"))
