"""What a task's text says about files and tests."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onplan.core.mentions import asks_to_remove, files_to_create, named_files, named_tests


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Fix `shop/cart.py:12-30` and ./README.md.", ["shop/cart.py", "README.md"]),
        ("- [ ] T003 Add the model in src/models/user.py (see **Makefile**)", ["src/models/user.py", "Makefile"]),
        (
            "Edit [the page](docs/a.md), [b.ts](file:///srv/b.ts) and `app/(shop)/[id].tsx`",
            ["b.ts", "app/(shop)/[id].tsx"],
        ),
        ("Run `pytest tests/test_cart.py::test_total`", ["tests/test_cart.py"]),
        ("修改`src\\cart.ts`，更新docs/a.md。", ["src/cart.ts", "docs/a.md"]),
        (json.dumps({"details": "First:\nlib/db.ts"}), ["lib/db.ts"]),
        ("Use Node.js, e.g. v1.2, `cart.total` and `res.json()`", []),
        ("`src/*.py`, `src/**/a.py`, `<name>.py`, /etc/a.conf, ~/a.md, ../a.md, https://example.com/a.md", []),
        ("```js\nimport cart from './cart.js'\n```", []),
    ],
)
def test_named_files(text, files):
    assert named_files(text) == files


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("**Files:**\n- Create: `shop/tax.py`\n- Modify: `shop/cart.py`", ["shop/tax.py"]),
        ("### Step 2: Add tax\nCreate `shop/tax.py` with `tax(amount)`, as in `shop/fee.py`.", ["shop/tax.py"]),
        ("- [ ] T002 [US1] Add tax: Create `shop/tax.py` with `tax(amount)`: a fifth, or nothing.", ["shop/tax.py"]),
        ("- [ ] **Step 1: Create lib/tax.js with the rates**", ["lib/tax.js"]),
        ("details: 1. Create a lib/db.ts file\n2. Create `a/b.ts` and `a/c.ts`", ["lib/db.ts", "a/b.ts", "a/c.ts"]),
        ("Add a new file `docs/tax.md`.", ["docs/tax.md"]),
        ("Read the rates and create `shop/tax.py`.", ["shop/tax.py"]),
        ("Files to create:\n- `a/b.py` for `a/z.py`\n- `a/c.py`\n\nFiles to modify:\n- `a/d.py`", ["a/b.py", "a/c.py"]),
        ("#### [NEW] web/tax.ts", ["web/tax.ts"]),
        ("- `shop/tax.py` (new)", ["shop/tax.py"]),
        ("- [ ] T007 建立 `src/tax.ts`（税率）", ["src/tax.ts"]),
        (json.dumps({"title": "Tax", "details": "Create `shop/tax.py`."}), ["shop/tax.py"]),
    ],
)
def test_files_to_create(text, files):
    assert files_to_create(text) == files


@pytest.mark.parametrize(
    "text",
    [
        "Create a `Tax` class in `shop/cart.py`.",
        "Create `tax.py` in the shop package.",
        "Do not create `shop/tax.py`.",
        "Create `shop/tax.py` if it is needed.",
        "Create `shop/tax.py` or `shop/vat.py`.",
        "Create a module, e.g. `shop/tax.py`.",
        "The command should create `out/report.json`.",
        "On start, create `out/state.json`.",
        "The exporter must read the cart and create `out/report.json`.",
        "This creates `package.json`.",
        "Create `migrations/<date>_tax.sql`, `zones/*.py` and `migrations/XXXX_tax.py`.",
        "Create `probe.py`.\nDelete `probe.py`.",
        "Create a temporary `probe.py`.",
        "#### [NEW] tax.ts",
        "Create en.json with the strings",
        "Modify `shop/tax.py`.\nCreate `tax.py`.",
        "New tests: `tests/test_cart.py`",
        "```\nCreate `shop/tax.py`\n```",
    ],
)
def test_a_file_in_doubt_need_not_be_created(text):
    assert files_to_create(text) == []


def test_named_tests():
    text = (
        "Add `test_total` to tests/test_cart.py.\n```go\nfunc TestTax(t *testing.T) {}\n```\n"
        "Run `pytest tests/test_fee.py::TestFee::test_zero`. Testing uses a TestCase, test_data/ and `test_zone_*`."
    )
    assert named_tests(text) == ["test_total", "TestTax", "tests/test_fee.py::TestFee::test_zero"]


@pytest.mark.parametrize(
    ("text", "removes"),
    [
        ("Remove `price_tag` from `shop/cart.py`; nothing uses it.", True),
        ("### Task 3: Drop price tags", True),
        ("- [ ] T004 [P] Revert the cache", True),
        ("- Delete: `shop/old.py`", True),
        ("Inline the helper and delete its tests.", True),
        ("The old flag should be removed.", True),
        ("删除旧的测试", True),
        ("Add a delete button.", False),
        ("Delete button asks first", False),
        ("DELETE /cart empties it", False),
        ("Let users remove an item.", False),
        ("Support create, update and delete.", False),
        ("Do not remove any test.", False),
        ("Send `DELETE /cart`.\n```sql\nDELETE FROM carts\n```", False),
    ],
)
def test_asks_to_remove(text, removes):
    assert asks_to_remove(text) == removes


PIECES = ["Create ", "`", "a/b.py", "c.md", "../", "/", "*", "\n", "- ", ": ", ". ", " and ", "```", '{"', '"', "\\"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join))
def test_any_text_gives_distinct_relative_paths(text):
    for paths in named_files(text), files_to_create(text):
        assert len(set(paths)) == len(paths)
        assert not any(path.startswith(("/", "..")) or "*" in path for path in paths)
    assert not (named_tests(text) or asks_to_remove(text))
