"""The allow-list of commands."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onplan.core.commands import outside_paths, purpose_of

ALLOWED = {
    "test": """
        pytest
        python3.12 -m pytest tests/test_cart.py::test_total -q
        .venv/bin/python -m unittest discover -s tests
        uv run --with pytest-cov pytest -k "total and not tax"
        poetry run python manage.py test shop
        PYTHONPATH=$PWD/src CI=1 pytest -x 2>&1 | tail -20
        source .venv/bin/activate && pytest
        coverage run -m pytest
        timeout 60 pytest
        npm test -- --run cart.test.ts
        npm --prefix web run test:unit
        npm test -- --watchAll=false
        npm run test:run
        pnpm --filter @shop/web test
        pnpm vitest run
        yarn workspace web test
        npx --no-install jest src/cart
        npx playwright test
        ng test --watch=false
        node --test
        node tests/cart.test.js
        (cd web && bun test) && cargo build
        go test ./... -run 'TestCart|TestTax$'
        cargo +nightly test --workspace > /dev/null
        make -j 4 build test
        ./gradlew clean :app:testDebugUnitTest --tests CartTest
        mvn -q clean verify
        bundle exec rspec spec/cart_spec.rb
        bin/rails test
        php artisan test
        dotnet test
        xcodebuild -scheme Shop -destination 'platform=macOS' clean test | xcpretty
        cd api; pytest | tee /tmp/out.log | grep passed
        pytest  # the whole suite
    """,
    "lint": """
        ruff check .
        ruff format --check src
        npm run lint
        npm run format:check
        npx eslint src --max-warnings 0
        cargo clippy --all-targets -- -D warnings
        cargo fmt --all -- --check
        go vet ./...
        make backend-lint
        bash -n install.sh
    """,
    "types": """
        mypy --strict src
        npx tsc -p web --noEmit
        pnpm type-check
        npm run typecheck && npm run build
    """,
    "build": """
        make
        tsc
        npm run build:prod
        cargo build --release
        cmake --build build
        ./gradlew assembleRelease
    """,
}
REFUSED = """
    ./deploy.sh production
    ./pytest
    scripts/test.sh
    python scripts/test_connection.py
    node deploy.js --check
    python -c pytest
    git status
    npm ci
    npm install jest
    pnpm add vitest
    yarn
    npm run dev
    npm run db:check
    npm run send-test
    npm run test:watch
    npm run test:prod
    npm run build-and-deploy
    npm run lint:fix
    npm run lint -- --fix
    npm run format
    make test deploy
    make install
    mvn install
    ruff format
    ruff check --fix
    cargo fmt
    black .
    rubocop -A
    jest -u
    jest --watch
    pnpm vitest watch
    tsc -w
    ng test
    pytest --collect-only
    pytest --version
    UPDATE_SNAPSHOTS=1 cargo test
    sudo pytest
    docker compose exec web pytest
    pytest <file>
    pytest ...
    pytest $FILE
    pytest {module}
    pytest path/to/test.py
    pytest || true
    pytest; echo done
    pytest &
    pytest &&
    pytest > report.txt
    pytest | tee report.txt
    pytest | sh
    pytest $(cat list)
    pytest `cat list`
    pytest a#b && rm -rf build
    pytest "unclosed
    cd api
    echo pytest
    cd $DIR && pytest
    source secrets.sh && pytest
    cat log | grep passed
"""


def lines(table):
    return [line.strip() for line in table.strip().split("\n")]


KNOWN = [(command, purpose) for purpose, table in ALLOWED.items() for command in lines(table)]


@pytest.mark.parametrize(("command", "purpose"), KNOWN)
def test_known_commands(command, purpose):
    assert purpose_of(command) == purpose


@pytest.mark.parametrize("command", ["", " ", *lines(REFUSED)])
def test_everything_else_is_refused(command):
    assert purpose_of(command) is None


def test_a_script_must_stop_at_its_first_failure():
    assert purpose_of("pytest\nruff check") is None
    assert purpose_of("set -euo pipefail\npytest\nruff check") == "test"


@given(
    st.sampled_from([command for command, _ in KNOWN if "#" not in command]),
    st.sampled_from([" && ", "&&", "; ", "\n", " | ", " || ", " & "]),
    st.sampled_from(["rm -rf build", "./deploy.sh", "git push", "npm publish", "A=1 curl localhost"]),
)
def test_one_unknown_part_spoils_a_command(known, joiner, unknown):
    assert purpose_of(known + joiner + unknown) is None
    assert purpose_of(unknown + joiner + known) is None


PIECES = "pytest npm run test cd set export tee python -m make && | ; ( ) > \" ' = -e --".split()


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map(" ".join))
def test_nothing_is_allowed_without_a_known_tool(command):
    assert purpose_of(command) is None or any(
        tool in command for tool in ("pytest", "npm", "make", "tsc", "ava", "tox")
    )


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cd /srv/shop && pytest", ["/srv/shop"]),
        ("cd ../shop && pytest", ["../shop"]),
        ("~/venv/bin/pytest --rootdir=/srv", ["~/venv/bin/pytest", "/srv"]),
        ("cd api && pytest && cd ../web && npm test > /dev/null", []),
    ],
)
def test_paths_outside_the_project(command, paths):
    assert outside_paths(command) == paths
