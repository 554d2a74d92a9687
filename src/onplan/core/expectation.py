"""Whether a plan's words expect a run to pass or to fail."""

from __future__ import annotations

from functools import lru_cache

from onplan.core.prose import CODE, Terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Outcome = Literal["pass", "fail", ""]

SUCCESS = Terms(
    "pass passes passed passing succe* green clean cleanly compiles builds works ok quiet exit_0 exits_0 exits_with_0 "
    "exit_code_0 no_error* zero_error* 0_error* without_error* no_warning* no_new no_regression* no_complaint* "
    "no_fail* 0_fail* zero_fail* pasa pasan pase pasen passa passam passe passent passano réussi* verde vert grün "
    "besteh* erfolgreich fehlerfrei sin_errores sem_erros sans_erreur* ohne_fehler проход* пройд* успешн* "
    "без_ошибок 通过 通過 成功 绿 綠 无错 無錯 无报错 通る 通す 通り パス グリーン 통과 성공"
)
_FAILURE = Terms(
    "fail fails failed failing failure failures red not_pass doesn't_pass won't_pass not_compile won't_compile "
    "doesn't_compile not_build non_zero nonzero exit_1 exits_1 exit_code_1 falla* falle* fallo* falha* falhe* "
    "fallisc* échou* échec fehlschl* fehl scheiter* rojo vermelho rouge пада* упад* упаст* провал* не_проход* "
    "失败 失敗 不通过 不通過 未通过 未通過 红灯 紅燈 变红 落ちる 실패"
)
_ERROR = Terms(
    "error errors importerror modulenotfounderror attributeerror nameerror typeerror undefined not_defined "
    "not_found cannot_find 报错 報錯 错误 錯誤 エラー"
)
# In the same clause, these make a failure one that is absent, feared, mended or past.
_EXCUSE = Terms(
    "no 0 zero without none never nothing not_fail don't_fail doesn't_fail shouldn't_fail free fix* resolv* address* "
    "repair* mend if unless any previously formerly earlier was were currently used_to catch handl* investigat* "
    "cover* failure_path* failure_case* failure_mode* sin sem sans ohne kein* aucun* si se wenn falls corrig* corrij* "
    "без нет если исправ* 无 無 没 沒 零 不报 若 如果 如有 修复 修復 修正 なし ない 場合 れば たら 可能性 없 수정"
)
_TOLERANCE = Terms("except may_fail might_fail still_fail* expected_to_fail 除了")
_AFTERWARDS = Terms("then now after afterwards once until again make 然后 之后 再 後")
_RED_STEP = Terms(
    "it_fails them_fail it_fail they_fail test_fails tests_fail test_fail spec_fails specs_fail expected_to_fail "
    "expected_,_fail* expect_fail* expecting_fail* expect_red fail_first fails_first fail_before fails_before "
    "fail_initially fails_initially fail_until test_should_fail tests_should_fail test_must_fail tests_must_fail "
    "they_should_fail they_must_fail it_should_fail it_must_fail ,_must_fail ,_should_fail red_phase red_step "
    "red_test* confirm_red verify_red tests_,_red test_,_red confirm_failure verify_failure "
    f"{CODE}_fails {CODE}_should_fail "
    "失败的测试 失败测试 失敗的測試 失敗測試 确认失败 確認失敗 测试失败 測試失敗 红灯 紅燈 失敗するテスト 失敗を確認 "
    "失敗することを 赤を確認 실패하는_테스트 预期_,_fail 預期_,_fail 预期_,_失败"
)
# The product is to fail, not its test.
_BEHAVIOUR = Terms(
    "fail_gracefully fails_gracefully fail_fast fails_fast fail_when fails_when fail_on fails_on fail_if fails_if "
    "fail_with_a_clear fails_with_a_clear"
)
_WRITING = Terms("write add create reproduce commit")
_TESTS = Terms("test tests spec specs")
_SOME_TESTS = Terms("test tests one ones new others rest 测试 測試 用例 テスト")
_GREEN_STEP = Terms("implement implementation write_the_code make_it_pass make_them_pass fix 实现 實作 実装 구현")


@lru_cache(maxsize=1024)
def outcome_of(words: str, stated: bool = False) -> Outcome:
    """What the words around a command expect of it. In a `stated` expectation, a named error is a failure too."""
    outcome: Outcome = ""
    if _TOLERANCE.occur(words) and (stated or _FAILURE.occur(words)):
        return "fail"
    passes = SUCCESS.occur(words)
    for clause in _clauses(words):
        if outcome == "pass" and not _counts_tests(clause):
            continue  # "passes; a failed login is logged"
        failure = _FAILURE.last(clause)
        if stated and not passes:
            failure = max(failure, _ERROR.last(clause))
        if failure >= 0 and not _EXCUSE.occur(clause) and not _is_mended(clause, failure):
            outcome = "fail"
        elif SUCCESS.occur(clause) and (outcome != "fail" or _AFTERWARDS.occur(clause)):
            outcome = "pass"
    return outcome


def is_red_after(words: str, red: bool) -> bool:
    """Whether tests are meant to fail after this sentence, given whether they were before it."""
    if words.startswith((" if ", " 若", " 如果")):
        return red
    for clause in _clauses(words) if " , " in words and not _RED_STEP.occur(words) else [words]:
        failing = clause.find(" failing ")
        writes = failing >= 0 and _WRITING.occur(clause[: failing + 1]) and _TESTS.occur(clause[failing:])
        if _BEHAVIOUR.occur(clause):
            continue
        if writes or _RED_STEP.occur(clause) or clause.startswith(" red , "):
            red = outcome_of(clause) == "fail" or (red and not SUCCESS.occur(clause))
        elif red and (SUCCESS.occur(clause) or _GREEN_STEP.occur(clause)) and " before " not in clause:
            red = False
    return red


def _clauses(words: str) -> list[str]:
    return [f" {clause.strip()} " for clause in words.replace(" but ", " , ").split(" , ")]


def _counts_tests(clause: str) -> bool:
    is_count = clause[1].isdigit() or _SOME_TESTS.occur(clause) or clause.count(" ") < 4
    return is_count and " failure " not in clause and " including " not in clause


def _is_mended(clause: str, failure: int) -> bool:
    """`The failing test passes` expects a pass. `It should not pass` does not."""
    rest = clause[failure + 1 :]
    is_negated = rest.startswith(("not ", "doesn't ", "won't ", "не ", "不", "未"))
    return not is_negated and SUCCESS.occur(rest)
