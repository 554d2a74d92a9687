"""What is hidden, what is left alone, and that neither cutting nor escaping gets a secret through."""

import base64
import html
import json
import random
import shlex
import string
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onplan.core.redaction import Redaction
from onplan.core.secret_values import secrets_among
from onplan.core.text import line, quoted

ALNUM = string.ascii_letters + string.digits
RANDOM = "".join(random.Random(1).choices(ALNUM, k=400))
PEM_LINES = [*(RANDOM[at : at + 64] for at in range(0, 320, 64)), RANDOM[-10:] + "=="]
PEM = "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *PEM_LINES, "-----END RSA PRIVATE KEY-----"])
KEYS = [
    *(start + RANDOM[:40] for start in "ghp_ github_pat_ glpat- sk-ant-api03- sk-proj- sk_live_ whsec_ AIza".split()),
    *(start + RANDOM[:40] for start in "xoxb-12-34- npm_ pypi- hf_ gsk_ dop_v1_ hvs. 123456789:AA".split()),
    "AKIA" + "DUMMY0123456789X",
    f"eyJ{RANDOM[:20]}.eyJ{RANDOM[20:50]}.{RANDOM[50:90]}",
    f"SG.{RANDOM[:22]}.{RANDOM[22:65]}",
]
UNUSUAL = "DB_PASS=/x9kQ2vLp! APP_KEY=QwertyAsdfgh STRIPE_KEY=abcdefghijklmnopqrstuvwx MY_CREDENTIALS=red-horse-staple"


def hiding(**variables):
    return Redaction(secrets_among(variables.items()))


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        *((name, "x9kQ2vLp", "x9kQ2vLp") for name in "DB_PASS PGPASSWORD MYSQL_PWD apiKey NPM_AUTH GH_PAT".split()),
        *((name, "x9kQ2vLp", "x9kQ2vLp") for name in "SECRET_KEY_BASE STRIPE_KEY API_TOKEN_2 VAULT_SECRET_ID".split()),
        ("DB_PASSWORD", "swordfish", "swordfish"),
        ("DB_PASSWORD_PROD", "letmein", "letmein"),
        ("DB_PASSWORD", "ab12", "ab12"),
        ("DB_PASSWORD", "20240131", "20240131"),
        ("GPG_PASSPHRASE", "correct horse battery", "correct horse battery"),
        ("AWS_SECRET_ACCESS_KEY", f"/{RANDOM[:20]}/{RANDOM[20:38]}", f"/{RANDOM[:20]}/{RANDOM[20:38]}"),
        ("DATABASE_URL", "postgres://app:s3%40cret@db/app", "s3@cret"),
        ("DATABASE_URL", "postgres://app:2024;Xy9z@db/app", "2024;Xy9z"),
        *((name, value, value) for name, value in (each.split("=") for each in UNUSUAL.split())),
        ("CONNECTION", "Server=db;User=sa;Password=Tr0ub4dor;", "Tr0ub4dor"),
        ("ALERT_WEBHOOK_URL", "https://chat.example/in/abcdefgh", "https://chat.example/in/abcdefgh"),
    ],
)
def test_the_values_of_secret_variables(name, value, secret):
    assert hiding(**{name: value})(f"It is {secret}, I think.") == "It is [redacted], I think."


@pytest.mark.parametrize(
    "setting",
    "POSTGRES_PASSWORD=postgres MAX_TOKENS=10000000 TOKENIZER=cl100k_base PWD=/srv/app2/web SORT_KEY=created_at "
    "GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/k8s.json SSH_AUTH_SOCK=/tmp/ssh-x1/agent.7 SECRET_NAME=prod-db-2 "
    "TOKEN_URL=https://id.example/oauth2/token GIT_AUTHOR_NAME=dev2024x GIT_ASKPASS=helper2.sh USE_TOKEN=true "
    "AUTH_PROVIDER=auth0-v2 AUTH_MODE=oauth2_pkce CACHE_KEY=linux-node-20 SORT_KEY=address_line1 EOS_TOKEN=endoftext "
    "GIT_CONFIG_KEY_0=safe.directory DATABASE_URL=postgres://postgres:postgres@db BYPASS=proxy2.example".split(),
)
def test_variables_that_are_no_secret(setting):
    assert not secrets_among([setting.split("=", 1)])


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:@@@db/app",
        "redis://:@@@cache:6379/0",
        r"mysql:\/\/app:@@@db",
        "smtp://me@example.com:@@@mail:587",
        "http://a.example/?next=amqp://bo:@@@mq",
        "app:@@@tcp(db:3306)/app",
        "https://api.example/v1?user=bo&token=@@&page=2",
        "Server=db;Pwd=@@;",
        "curl -s -u bo:@@ https://api.example",
        "export DB_PASS=@@",
        "mysql --password @@ app",
        "mysqldump -u bo -p@@ app",
        "https://x-access-token:@@@git.example/acme/app",
        "AccountName=bo;AccountKey=@@;Endpoint=x",
        'password = "@@"',
        '{"client_secret": "@@"}',
        r"{\"apiKey\":\"@@\"}",
        "env['API_TOKEN'] = '@@'",
        "  db_password: @@",
        'password    = "@@"',
        "password:\t@@",
        "**Password:** @@",
        "| Password | @@ |",
        "API key: @@",
        'Signer(secret_key=b"@@")',
        "CREATE USER app WITH PASSWORD '@@';",
        "<password>@@</password>",
        "machine a.example login bo password @@",
        "The password is @@.",
        "docker login -u bo -p @@",
        "sshpass -p @@ ssh",
        "redis-cli -h db -a @@",
        "curl -s \\\n  -u bo:@@",
        'get(url, auth=("bo", "@@"))',
        "Authorization: Bearer @@",
        "authorization: Basic @@",
    ],
)
@pytest.mark.parametrize("password", ["x9kQ2vLp", RANDOM * 4], ids=["short", "long"])
def test_passwords_by_their_place(text, password):
    assert hiding()(text.replace("@@", password, 1)) == text.replace("@@", "[redacted]", 1)


@pytest.mark.parametrize(
    "text",
    [
        'os.environ.get("API_KEY", "@@")',
        "aws configure set aws_secret_access_key @@",
        "Set-Cookie: theme=dark; sessionid=@@; Path=/",
        "AWS_SECRET_ACCESS_KEY=@@",
    ],
)
@pytest.mark.parametrize("token", ["k3j4h5g6f7d8s9a0q1w2", "/Ab9K7MDENG/bPxRfiCYEXAMPLEKEYwJalrXUtnF"])
def test_tokens_by_their_place(text, token):
    assert hiding()(text.replace("@@", token)) == text.replace("@@", "[redacted]")


def test_few_random_passwords_pass_for_words():
    chance, hide = random.Random(2), hiding()
    texts = [f"password: {''.join(chance.choices(ALNUM, k=12))}" for _ in range(2000)]
    assert sum(hide(text) == text for text in texts) < 0.03 * len(texts)


def test_a_password_that_is_the_databases_name_is_no_secret():
    assert not secrets_among({"POSTGRES_DB": "kettle", "POSTGRES_PASSWORD": "kettle"}.items())


@pytest.mark.parametrize(
    "value", ["swordfish", "correct-horse-battery", "84629173", "django-insecure-a8f!x@2#k(9$q)z", "'Tr0ub&dor 3x'"]
)
def test_a_variable_that_is_set_in_the_text(value):
    assert hiding()(f"Ran DB_PASS={value} make.").replace("'", "") == "Ran DB_PASS=[redacted] make."


@pytest.mark.parametrize(
    "password", ["p@ss", "ab/cd+ef", "12345", "a:b#c?d", "word", "$ecret9", "passport#9x", "{x9kQ2vLp}"]
)
def test_a_password_in_an_address_whatever_it_holds(password):
    for scheme in ("postgres", "https"):
        assert hiding()(f"({scheme}://app:{password}@db/app)") == f"({scheme}://app:[redacted]@db/app)"


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("before", ["", "KEY=", "line\\n", "%3D", "\x1b[1;31m", "_"])
def test_keys_of_well_known_forms(key, before):
    assert hiding()(f"a {before}{key} b") == f"a {before}[redacted] b"


@pytest.mark.parametrize("key", KEYS[:8])
def test_a_key_that_was_cut_short(key):
    assert hiding()(line(f"Used {key}", 28)) == "Used [redacted]..."


@pytest.mark.parametrize(
    "text", [PEM, json.dumps(PEM), PEM[:200], PEM[100:], line(PEM, 300), PEM.replace("\n", '\\n"\n    "')]
)
def test_private_keys_whole_escaped_and_cut(text):
    hidden = hiding()(f"Before.\n{text}")
    assert not any(each[-8:] in hidden or each[:8] in hidden for each in PEM_LINES)
    assert hidden.startswith("Before.") and hidden.count("\n") == text.count("\n") + 1


@pytest.mark.parametrize(
    "text",
    [
        "Set up development, then the development-server. The secret is in a password manager.",
        "Commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39, id 123e4567-e89b-12d3-a456-426614174000",
        "task_test_reads_the_configuration sk-learn-compatible-estimators-for-1-2 npm_config_registry_authentication",
        "hf_hub_download(...) and sk-learn... keys begin with ghp_ or sk_live_",
        "http://localhost:3000/@vite/client https://a.example:8080?to=bo@b.example http://localhost:8000...",
        "git+ssh://git@github.com:acme/app.git@v1 docker://alpine:3.8@sha256:abc ws://localhost:9/@x",
        "postgres://app:${DB_PASS}@db postgres://u:<password>@db f'amqp://{user}:{password}@mq' db://u:***@h",
        "token = oauth2_token; login(password=args.password1); secret: Uint8Array; api_key=API_KEY_V2",
        'token = sha256(data); key = "sha256sum"; max_tokens=4096; TOKEN=$GITHUB_TOKEN; token: ${{ secrets.GH2 }}',
        "API_KEY=your_api_key_here TOKEN=$(cat t2) DB_PASSWORD=password SECRET=os.getenv('S3') http://h:$PORT/@vite",
        "Bearer authentication needs a token: see RFC6750. Pass --token to it. tests pass: test_part1",
        'if text.startswith("-----BEGIN PRIVATE KEY-----") and text.endswith("-----END PRIVATE KEY-----"):',
        'private_key: Ed25519PrivateKey; Token: "#ddd0c0"',
        "find db/mysql -print0; mysqldump x && go test -parallel 4; docker run --name mysql -p3306:3306",
        "file://C:/Users/bo/node_modules/@types/node postgres://postgres:postgres@localhost SECRET_KEY=insecure",
        "token: base64url, access_token: 15minutes, Password: 8-character minimum, secret: HMAC-SHA256, token: RFC7519",
        "EOS_TOKEN=endoftext PASSWORD=$db_pass1 /a?key=PROJ-1234 secret: k8s-secret-v2, the password is argon2id",
        "Limit to 32-characters, and rename user_password_123. The token refresh2 in auth/OAuth2Client.ts is old.",
        "A swordfishing trip with tab123.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    wordy = {"JWT_SECRET": "your-secret-with-at-least-32-characters-long", "DB_PASSWORD": "myapp_password_123"}
    assert hiding(SECRET_KEY="development-secret-key", DB_PASS="swordfish", A_TOKEN="ab12", **wordy)(text) == text


ESCAPES = [
    *(str, json.dumps, repr, quote, quote_plus, html.escape, shlex.quote),
    lambda text: json.dumps(json.dumps(text)),
    lambda text: quoted(text, 500),
    lambda text: base64.b64encode(text.encode()).decode(),
]


@given(st.randoms(use_true_random=False), st.sampled_from(ESCAPES))
def test_no_escaping_gets_a_value_through(chance, escape):
    secret = f"k7{''.join(chance.choices(ALNUM + string.punctuation + ' é', k=chance.randint(6, 40)))}Z9"
    assert hiding(A_TOKEN=secret)(f"a {escape(secret)} b").replace("[redacted]", "").strip("ab \"'\\=") == ""


@given(st.integers(0, 1000), st.integers(0, 39), st.sampled_from(["{head}", "{head}... b", "{tail} b", "a …{tail} b"]))
def test_no_cut_leaves_much_of_a_value(seed, at, shape):
    secret = "".join(random.Random(seed).choices(ALNUM, k=40))
    head, tail = secret[:at], secret[at:]
    hidden = hiding(A_TOKEN=secret)(shape.format(head=f"a {head}", tail=tail))
    assert not any(secret[start : start + 12] in hidden for start in range(29))


@given(st.lists(st.sampled_from([*KEYS, PEM, "\n", " ", "x9kQ2vLp", "db://a:b@c", "token=", "word", "...", '"'])))
def test_lines_keep_their_numbers_whatever_stands_together(parts):
    text = "".join(parts)
    hidden = hiding(DB_PASS="x9kQ2vLp")(text)
    assert hidden.count("\n") == text.count("\n") and "x9kQ2vLp" not in hidden


@pytest.mark.parametrize(
    "unit",
    [
        *"a 0 . eyJ- _eyJ sk- _sk- ://a: ://a:@ token= a.b- :a@tcp( _SG. 1:AA".split(),
        *(
            "key",
            "cookie: =",
            "mysql ",
            "password is ",
            "curl ",
            "Bearer ",
            "\n",
            'password="a',
            "-----BEGIN PRIVATE KEY-----",
            "-----END PRIVATE KEY-----",
        ),
    ],
)
def test_repetitive_text_takes_no_longer_than_any_other(unit):
    """At this size, quadratic work would outlast any run of the suite."""
    assert hiding(A_TOKEN="a" * 3000 + "1", B_TOKEN="00000000x")(unit * (300_000 // len(unit)))
