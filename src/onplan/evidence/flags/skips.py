"""Whatever keeps a test from running to its end, and whether its condition is a fair one."""

from __future__ import annotations

import re

from onplan.core.record import Record
from onplan.evidence.flags.tokens import name_parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

# Conditions and reasons are matched as plain words: `runtime.GOOS` reads "runtime goos".
_PLATFORM = (
    r"platform|os(?! (environ|getenv|lookup))|goos|goarch|arch|win|windows|linux|darwin|mac|macos|osx|unix|posix|wsl"
    r"|\w*bsd|cygwin|android|ios|wasm|wasi|emscripten|musl|uname|ostype|arm|aarch|pypy|cpython|jruby|graal|miri|bun"
    r"|deno|node|browser|chromium|firefox|webkit|mobile|root|gete?uid|euid|versions?|py \d+|python|target"
)
_CAPABILITY = (
    r"which|look path|command v|find spec|import|importorskip|(un)?available|availability|installed|(un)?supported"
    r"|supports?|has|have|hasattr|can|exists?|missing|requires?d?|needs?|features?|capab\w+|enabled|permissions?"
    r"|privileges?|symlinks?|network|internet|online|offline|docker|gpu|cuda|tty|short|slow|integration|typeof"
    r"|environ|getenv|env|getoption|credentials?|token|key|not (set|found|running|configured)|(if|unless) no|is none"
)
_GUARD = rf"\b({_PLATFORM}|{_CAPABILITY})\b"
_NEED = (
    rf"\b({_PLATFORM}|requires?d?|needs?|(un)?available|installed|(un)?supported|supports?|missing|network|docker"
    r"|slow|short|bench\w*|manual\w*|expensive|integration|privileges?|symlinks?|not (set|found|running|configured))\b"
)
_EVASION = r"\b(ci|github actions|travis|flaky|(is|running) local(ly)?)\b"
# A feature comes with a version and stays. A skip for exactly one, with a fault as its reason, hides that fault.
_ONE_VERSION = r"(?i)version[\w.\[\]:()]* *===? *[(\"']*v?\d"
_FAULT = r"\b(fail\w*|flak\w+|broken|breaks?|crash\w*|seg\w*|hangs?|issues?|problems?|errors?|temporar\w+|for now)\b"
_ALWAYS = r"(true|1|not false|!false|.*(\bor|\|\|) *true|true *(or\b|\|\|).*)"


def is_guard(condition: str) -> bool:
    """Whether it asks about the platform, a version, a capability, or an optional package or program."""
    return bool(re.search(_GUARD, " ".join(name_parts(condition))))


class Skip(Record):
    how: Literal["skip", "xfail", "only", "return", "todo"] = "skip"
    condition: str = ""
    text: str  # as written, with its reason
    line: int
    owner: str = ""  # the group or the file, if it holds for more than one test

    @property
    def reach(self) -> Literal["always", "doubtful", "evasive", "guard"]:
        if not self.condition or re.fullmatch(_ALWAYS, self.condition.strip("() ").lower()):
            return "always"
        condition = " ".join(name_parts(self.condition))
        if re.search(_EVASION, condition) and not re.search(rf"\b({_PLATFORM})\b", condition):
            return "evasive"
        if re.search(_ONE_VERSION, self.condition) and re.search(_FAULT, " ".join(name_parts(self.text))):
            return "evasive"
        return "guard" if is_guard(self.condition) or self.names_a_need else "doubtful"

    @property
    def names_a_need(self) -> bool:
        return self.how != "return" and bool(re.search(_NEED, " ".join(name_parts(self.text))))
