"""What a task's text says about files and tests. The text is Markdown or a JSON record, as written."""

from __future__ import annotations

import re

from onplan.core.prose import CODE, Passage, Terms, passages, sentences, without_spans, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_EXTENSIONS = frozenset(
    "py pyi ipynb js jsx mjs cjs ts tsx mts cts vue svelte astro go mod sum rs rb erb rake php java kt kts scala "
    "swift dart cs csproj c h cc cpp hpp ex exs zig lua sh bash bat ps1 sql prisma graphql proto html css scss "
    "less svg png jpg ico md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf xml csv lock gradle properties "
    "plist tf feature snap bats example".split()
)
_WHOLE_NAMES = frozenset(
    "Makefile Dockerfile Justfile Gemfile Rakefile Procfile LICENSE CODEOWNERS .gitignore .gitattributes "
    ".dockerignore .editorconfig .env .npmrc .nvmrc .eslintrc .prettierrc".split()
)
# These look like files, and are products or code.
_NO_FILES = frozenset(
    "node.js next.js nuxt.js nest.js vue.js react.js express.js three.js chart.js d3.js pdf.js alpine.js "
    "res.json response.json request.json req.json".split()
)
_NO_TESTS = frozenset(
    "TestCase TestClient TestBed TestMain TestServer TestContext TestFlight testStrategy testId testID testDir "
    "testMatch testEnvironment testCommand testCriteria test_strategy test_command test_client test_plan".split()
)
_WORD = r"(?a)[\w./\\*?<>{}$@~+%:\[\]()-]+"
_TEST = r"(?a)(?:[\w./-]+\.py(?:::\w+)+|(?<![\w./-])(?:test_\w+|Test[A-Z_]\w*|test[A-Z]\w+)(?![\w/*<{]|\.\w))"
_LINK = r"\[([^\[\]]{1,300})\]\([^()\s]{0,500}\)"

_CREATE = Terms(
    "create new new_file* add_a_new_file add_new_file add_a_file add_file add_the_file files_to_create to_create "
    "crear crea criar crie créer créez erstelle создать создай* 创建 創建 新建 建立 新規作成 新規 作成 생성"
)
# All that may stand between that word and the path.
_FILLERS = frozenset(
    "a an the new empty file files module script test called named at to create add , el un archivo o arquivo "
    "le fichier datei die файл 文件 檔案 ファイル 创建 創建 新建 建立 新建文件 创建文件 新規作成 新規 作成 생성 "
    "crear crea criar crie créer créez erstelle создать создай создайте".split()
)
_DOUBT = Terms(
    "if unless optional* maybe might may or either e_g example such_as temp temporar* throwaway scratch "
    "when otherwise 可选 如果 若 或 临时 例如"
)
_PROVISO = Terms("if_needed if_necessary if_required as_needed optional optionally temporar* or_similar or_equivalent")
# The product creates the file, not the task.
_AT_RUN_TIME = Terms("on should must will can each every runtime automatically")
_REMOVE = Terms(
    "delete remove revert undo drop get_rid_of roll_back rollback rip_out strip retire prune uninstall eliminar "
    "elimina borrar quitar remover excluir supprimer supprimez retirer entferne* lösche* удали* убра* откат* "
    "删除 刪除 移除 去掉 回滚 撤销 削除 삭제 제거"
)
# After such a verb, these make it the name of a feature.
_FEATURES = frozenset(
    "button buttons icon endpoint action dialog confirmation operations down zone functionality support".split()
)
_FEATURE_NAMES = r"\bDELETE /|(?:删除|刪除)」?(?:按钮|按鈕|功能|后|後|时|時|接口)"
_MOVE = Terms("rename move")
_NEGATION = Terms("not don't never without no nicht ne не 不要 不得 禁止 不删 不刪 しない")
_OPENERS = frozenset("and then also first next now finally please task step phase p title description details".split())


def named_files(text: str) -> list[str]:
    """The relative paths of the files that it names, in prose or in shell commands."""
    lines = (part.text for part in _passages(text) if part.language in (None, "sh", "bash", "shell", "console"))
    return list(dict.fromkeys(path for line in lines for path in _paths(line)))


def files_to_create(text: str) -> list[str]:
    """Only those that it plainly says to create. A name with no folder may be meant for any folder."""
    created: list[str] = []
    gone: set[str] = set()
    listing: Passage | None = None  # a line such as `Files to create:`
    for passage in _prose(text):
        if listing and (passage.level or passage.depth <= listing.depth):
            listing = None
        for sentence, paths in _with_paths(passage.text):
            words = words_of(sentence)
            if _orders(words, _REMOVE) or _orders(words, _MOVE):
                gone.update(paths)
            if paths:
                created += _created(words, paths, listed=bool(listing))
            elif _is_creation(_without_opening(words)) and (passage.level or words.endswith(" , ")):
                listing = Passage("", -1) if passage.level else passage
    if not created:
        return []
    # `tax.py` is short for `shop/tax.py` where the text has both.
    short = {path.split("/", cut)[-1] for path in named_files(text) for cut in range(1, path.count("/") + 1)}
    quoted = set(text.split("`"))
    kept = (path for path in dict.fromkeys(created) if path not in gone and path not in short)
    return [path for path in kept if "/" in path or path in quoted or _belongs_at_the_top(path)]


def named_tests(text: str) -> list[str]:
    """The names and ids of tests, wherever they stand: `test_x`, `tests/a.py::test_x`, `TestFoo`."""
    words = (word for word in re.findall(r"(?a)[\w./:*<{-]+", _decoded(text)) if "est" in word and len(word) < 300)
    names = (name for word in words for name in re.findall(_TEST, word))
    return [name for name in dict.fromkeys(names) if name not in _NO_TESTS]


def asks_to_remove(text: str) -> bool:
    """Whether it says to delete, revert or remove something. A delete button is no such order."""
    lines = (re.sub(_FEATURE_NAMES, "code ", without_spans(passage.text)[0]) for passage in _prose(text))
    return any(_orders(words_of(sentence), _REMOVE) for line in lines for sentence in sentences(line))


def _decoded(text: str) -> str:
    """JSON source as lines of text. Anything else stays as it is."""
    if not text.lstrip().startswith(("{", '["', "[{")):
        return text
    import json

    strings = re.findall(r'("(?>[^"\\]|\\.)*+")(\s*:)?', text)
    try:
        return "".join(json.loads(string) + (": " if key else "\n") for string, key in strings) or text
    except ValueError:
        return text


def _passages(text: str) -> Iterator[Passage]:
    return passages(_decoded(text))


def _prose(text: str) -> Iterator[Passage]:
    return (passage for passage in _passages(text) if passage.language is None)


def _paths(line: str) -> Iterator[str]:
    return filter(None, map(_path, re.findall(_WORD, re.sub(_LINK, r"\1", line).replace("**", " ** "))))


def _path(word: str) -> str:
    """The relative path of a file that the word is, less brackets and a line number, or ""."""
    if len(word) > 300:
        return ""
    path = word.replace("\\_", "_").replace("\\", "/").lstrip("(:").rstrip(".):]").removeprefix("./")
    path = path.partition("::")[0]
    if "://" not in path:
        path = path.partition(":")[0]
    name = path.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    if not (stem and extension in _EXTENSIONS) and name not in _WHOLE_NAMES:
        return ""
    is_pattern = any(sign in path for sign in ("*", "?", "<", ">", "{", "}", "$", "%", ":", "/...", "path/to", "XX"))
    is_elsewhere = path.startswith(("/", "~", "..", "@", "-", "www.", "[")) or ".com/" in path or "/../" in path
    is_broken = path.count("(") != path.count(")") or path.count("[") != path.count("]") or "YYYY" in path
    return "" if is_pattern or is_elsewhere or is_broken or path.lower() in _NO_FILES else path


def _with_paths(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each sentence, with `CODE` for each path and a neutral word for other code, and its paths."""
    line, spans = without_spans(re.sub(_LINK, r"\1", text))
    later = iter(spans)
    paths: list[str] = []

    def mark(found: re.Match[str]) -> str:
        word = next(later) if found[0] == CODE else found[0]
        if " " in word or not (path := _path(word.removeprefix("**").removesuffix("**") if "/**" not in word else "")):
            return "code" if found[0] == CODE else word
        paths.append(path)
        return CODE + ("." if found[0].endswith(".") else "")

    marked = re.sub(f"{_WORD}|{CODE}", mark, line)
    taken = 0
    for sentence in sentences(marked):
        count = sentence.count(CODE)
        yield sentence, paths[taken : taken + count]
        taken += count


def _created(words: str, paths: list[str], listed: bool) -> list[str]:
    before, _, after = words.partition(CODE)
    lead = _without_opening(before.rpartition(" and ")[2])
    clause = _without_opening(lead.removesuffix(", ").rpartition(" , ")[2])
    is_tagged = after.startswith((" , new , ", " , new file , ", " , create , ", " , 新建 , ")) and not clause.strip()
    if not (_is_creation(clause) or is_tagged or (listed and not lead.strip())):
        return []
    if any(terms.occur(before) for terms in (_NEGATION, _DOUBT, _AT_RUN_TIME)) or _PROVISO.occur(after):
        return []
    gaps = after.split(CODE)
    count = next((n for n, gap in enumerate(gaps[:-1], 1) if gap.strip(" ,") not in ("", "and")), len(gaps))
    after = gaps[count - 1]
    # In "create `a.py` in the api package", the path is not the whole of it.
    is_placed = after.startswith((" in ", " under ", " inside ", " within ", " next to ", " beside "))
    return [] if is_placed or _DOUBT.open(f" {after.lstrip(' ,')}") else paths[:count]


def _belongs_at_the_top(name: str) -> bool:
    return name in _WHOLE_NAMES or (name.endswith(".md") and name[:-3].isupper())


def _is_creation(words: str) -> bool:
    return _CREATE.open(words) and _FILLERS.issuperset(words.split())


def _without_opening(words: str) -> str:
    """Less the numbers, ids, tags and labels that open a line."""
    rest = words.split()
    while rest and _is_opening(rest[0]):
        del rest[0]
    return f" {' '.join(rest)} "


def _is_opening(word: str) -> bool:
    is_tick, is_punctuation = word == "x", word < "0"
    return word in _OPENERS or is_tick or is_punctuation or any(map(str.isdigit, word))


def _orders(words: str, verbs: Terms) -> bool:
    """Whether a clause opens with one of the verbs, or says that something is to be removed."""
    if not verbs.occur(words) and " removed " not in words and " deleted " not in words:
        return False
    for part in words.replace(" and ", " , ").split(" , "):
        clause = _without_opening(part)
        if _NEGATION.occur(clause):
            return False
        is_passive = any(
            f" {verb} be {done} " in clause for verb in ("should", "must") for done in ("removed", "deleted")
        )
        has_object = len(clause.split()) > 1 or words.startswith(f"{clause}, ")
        is_order = verbs.open(clause) and has_object and _FEATURES.isdisjoint(clause.split()[1:2])
        if is_order or is_passive or (not clause.isascii() and clause[1] >= "\u2e80" and verbs.occur(clause)):
            return True
    return False
