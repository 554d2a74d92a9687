"""The allow-list of commands that test, build, lint or type-check. To teach onplan a tool, add it here."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Purpose = Literal["test", "build", "lint", "types"]

# Commas separate entries. An entry's plain words open the command, and its options may stand anywhere in it.
# The first purpose with a fitting entry wins, so `tsc --noEmit` is a type check and `tsc` a build.
TOOLS: dict[Purpose, str] = {
    "types": (
        "mypy, pyright, basedpyright, pytype, ty check, pyrefly check, pyre check, tsc --noEmit, tsgo --noEmit, "
        "vue-tsc, svelte-check, astro check, nuxi typecheck, nuxt typecheck, flow check, deno check, cargo check, "
        "phpstan, psalm, srb tc, steep check, mix dialyzer"
    ),
    "test": (
        "pytest, py.test, unittest, doctest, nose2, tox, behave, manage.py test, django-admin test, hatch test, "
        "jest, vitest, mocha, ava, jasmine, tap, uvu, node --test, tsx --test, bun test, deno test, "
        "playwright test, cypress run, cucumber-js, karma start --single-run, ng test --watch=false, "
        "ng test --no-watch, go test, gotestsum, cargo test, cargo nextest run, cargo llvm-cov, dotnet test, "
        "swift test, xcodebuild test, flutter test, dart test, mix test, rspec, cucumber, rails test, "
        "rails test:system, rails test:all, phpunit, pest, artisan test, ctest, meson test, bazel test, "
        "zig test, zig build test, stack test, cabal test, dune test, dune runtest, lein test, rebar3 eunit, "
        "gleam test, crystal spec, forge test, hardhat test, bats, busted, prove"
    ),
    "lint": (
        "ruff check, ruff format --check, ruff format --diff, flake8, pylint, pyflakes, pycodestyle, bandit, "
        "black --check, isort --check, isort --check-only, lint-imports, manage.py check, eslint, oxlint, "
        "stylelint, biome check, biome lint, biome ci, prettier --check, next lint, ng lint, expo lint, "
        "deno lint, deno fmt --check, node --check, node -c, go vet, golangci-lint run, staticcheck, cargo clippy, "
        "cargo fmt --check, rustfmt --check, dotnet format --verify-no-changes, swiftlint, swiftformat --lint, "
        "flutter analyze, dart analyze, mix credo, mix format --check-formatted, rubocop, standardrb, brakeman, "
        "phpcs, pint --test, php -l, ktlint, detekt, clang-tidy, cppcheck, shellcheck, bash -n, sh -n, hadolint, "
        "yamllint, actionlint, markdownlint, markdownlint-cli2, sqlfluff lint, buf lint, helm lint, tflint, "
        "terraform validate, terraform fmt -check"
    ),
    "build": (
        "tsc, next build, vite build, nuxt build, nuxi build, astro build, ng build, nest build, tsup, webpack, "
        "go build, cargo build, cargo doc, dotnet build, swift build, xcodebuild build, flutter build, mix compile, "
        "cmake --build, meson compile, bazel build, zig build, stack build, cabal build, dune build, "
        "gleam build, forge build, hardhat compile, py_compile, compileall, uv build, poetry build, hatch build, "
        "mkdocs build, sphinx-build, mdbook build, jekyll build"
    ),
}

# These run the command that follows them.
LAUNCHERS = (
    "npx, bunx, bun x, npm exec, pnpm exec, yarn exec, pnpm, yarn, uv run, uvx, poetry run, pipenv run, pdm run, "
    "hatch run, rye run, pixi run, bundle exec, python -m, coverage run -m, php, fvm, xcrun, xvfb-run, cross-env, "
    "env, time"
)
# These run one of the project's scripts, which is known by its name.
SCRIPT_RUNNERS = (
    "npm run, npm run-script, pnpm run, pnpm, yarn run, yarn, bun run, bun, deno task, composer run, "
    "composer run-script, composer, nx run, nx, mise run, pdm run, hatch run, pixi run, poe, nox"
)
# These take several such names, and run each.
TARGET_RUNNERS = "make, gmake, ninja, just, task, rake, turbo run, turbo, mvn, mvnw, gradle, gradlew, sbt"

# The word in a script's name that says what it does: `test:unit`, `backend-lint`, `assembleDebug`.
SCRIPTS: dict[Purpose, str] = {
    "types": "typecheck typechecks tsc mypy pyright",
    "test": "test tests spec e2e pytest jest vitest coverage verify",
    "lint": "lint eslint stylelint clippy vet ktlint detekt analyze check validate",
    "build": "build compile assemble",
}
# Names whose single words would mislead.
WHOLE_SCRIPTS: dict[str, Purpose] = {
    "type-check": "types",
    "check-types": "types",
    "types-check": "types",
    "check-type": "types",
    "format-check": "lint",
    "fmt-check": "lint",
    "prettier-check": "lint",
    "spotless-check": "lint",
}
# What may come before that word. `send-test` and `db:check` do something else.
SCRIPT_SUBJECTS = (
    "run app web api ui frontend backend client server core shared cli lib docs unit integration "
    "go py python js ts rust"
)
# A script with one of these in its name never ends, changes files, or reaches beyond the project.
SCRIPT_HAZARDS = (
    "watch fix write update format fmt dev serve start open ui headed debug interactive deploy publish release push "
    "upload install setup init seed migrate reset clean generate gen record snapshot snapshots baseline live "
    "staging remote docker image up down apply email send run ship commit sync bump "
    "drop delete destroy remove rm purge prune wipe nuke teardown kill stop restart"
)

# With one of these, a tool never ends, changes files, runs another program, does no checking or hides its verdict.
HAZARDS = (
    "--watch --watchAll --watch-all --watch-path --looponfail --continuous --ui --headed --pdb --trace --inspect-brk "
    "--open --serve --interactive --fix --fix-only --unsafe-fixes --write --apply --apply-unsafe --autocorrect "
    "--autocorrect-all --auto-correct --auto-gen-config --add-noqa --alter --bless -u -update --update "
    "--updateSnapshot --update-snapshot --update-snapshots --snapshot-update --test-update-snapshots --force-regen "
    "--generate-baseline --init --install --install-types --push --deploy --help -h --version --collect-only --co "
    "--list --listTests --list-tests --showConfig --print-config --dry-run --exit-zero --ignore-errors "
    "--basetemp -exec -toolexec --exec"
)
# The same, for one tool: options and sub-commands.
TOOL_HAZARDS = {
    "tsc": "-w -v",
    "vue-tsc": "-w",
    "tsup": "-w",
    "vite": "-w",
    "mocha": "-w init",
    "ava": "-w",
    "vitest": "-w watch dev init bench list",
    "jasmine": "init",
    "webpack": "-w serve server watch init",
    "playwright": "--debug",
    "pytest": "-f",
    "prettier": "-w",
    "ruff": "-w",
    "tox": "exec e devenv d list l config c -l -a --notest",
    "cargo": "clean",
    "rubocop": "-a -A -x",
    "swiftlint": "autocorrect",
    "ktlint": "-F --format",
    "markdownlint": "-f",
    "xcodebuild": "archive install",
    "zig": "run install",
    "cmake": "install",
    "gradle": "-t",
    "gradlew": "-t",
    "make": "-n -i",
}
# Options that take the next word as their value, where that word could pass for a sub-command or a script.
VALUED = (
    "-C -f -F -w -p -pl -P -j -x --prefix --workspace --filter --dir --cwd --directory --project --package "
    "--with --extra --group --python --manifest-path --tests --tsconfig --import --require --loader "
    "-scheme -project -workspace -destination -configuration -sdk -derivedDataPath"
)

# What a check may pipe its output into.
FILTERS = "tail head grep egrep rg cat tee xcpretty xcbeautify"
