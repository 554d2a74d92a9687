"""The words that show whether a plan says to run a command or only mentions it. `Terms` explains the notation."""

from onplan.core.prose import Terms

RUN = Terms(
    "run runs running ran rerun execute executing invoke start launch ejecut* correr corre execut* exécut* lancer "
    "lance lancez rodar rode esegui* führ* ausführ* auszuführ* uitvoeren draai uruchom* çalıştır* jalankan chạy "
    "запуст* запуск* выполн* прогна* 运行 運行 执行 執行 跑 启动 実行 실행"
)
VERIFY = Terms(
    "verif* valid* confirm* ensure make_sure finish_with check checks checkpoint test tests testing tested acceptance "
    "criteria criterion done_when definition_of_done gate gates qa proof lint linting linter build typecheck command "
    "commands comprob* comprueb* prueba* teste* vérif* prüf* überprüf* sicherstell* провер* тест* 验证 驗證 验收 驗收 "
    "确认 確認 确保 测试 測試 检查 檢查 検証 テスト 完了条件 검증 확인 테스트"
)
# Verbs that take a command as their means: "verify with `make test`".
PROVE = Terms("verify confirm ensure validate make_sure check_with check_that test_with finish_with")
# A heading or label over the commands that prove the work.
VERIFICATION = Terms(
    "verif* validat* validaç* validac* testing test_plan test_strategy teststrategy test_command* tests test checks "
    "checkpoint acceptance success_criteria exit_criteria completion_criteria done_criteria definition_of_done "
    "completion_checklist final_checklist done_when quality_gate* quality_check* final_check* qa vérif* pruebas "
    "testes critères criterios critérios prüfung überprüfung abnahme* erfolgskriterien провер* тестирован* критерии "
    "验证 驗證 验收 驗收 测试 測試 成功标准 完成标准 検証 テスト 動作確認 完了条件 受け入れ 검증 테스트"
)
# Such a heading with one of these is over a record, or over what holds before the work.
NOT_VERIFICATION = Terms("result* log evidence notes baseline before current existing 结果 結果 记录 記錄")
EXPECTED = Terms("expect* esperado attendu erwartet ожида* 预期 預期 期望 期待 예상 기대")
# How a sentence opens that goes on about the run before it.
FOLLOW_UP = Terms(
    "it_should it_must it_will it_fails they_should they_must this_should this_must this_will should "
    "you_should_see all_should"
)

# Before a command, in its clause: the plan says not to run it, or only perhaps.
WITHHELD = Terms(
    "not don't never avoid skip without_running instead_of rather_than no_need no_longer cannot can't won't shouldn't "
    "optional optionally nunca no_ejecut* no_corr* não ne nicht niemals kein* statt не вместо "
    "不要 不用 无需 無需 不需 禁止 勿 不得 不运行 不执行 不執行 不跑 可选"
)
# After it, in languages that put the verb last.
WITHHELD_AFTER = Terms("nicht_ausf* nicht_aus しない せず 不要 禁止 하지_마 하지_않 optional if_available if_present")
# A pass that is spoken of with one of these is not that of the red test before it.
LATER = Terms("will later next task phase until existing other")
CONDITION = Terms("if when whenever unless otherwise si wenn falls если 如果 若")
# `Testing: pytest` names a tool.
TOOLING = Terms("testing framework* stack runner* tool* dependenc* linter* librar*")
# The command is what the task works on.
TOPIC = Terms(
    "replace* rename* remove* delete drop switch* migrate swap add adds adding create define document* describe "
    "mention* explain configure set_up setup wire update change install introduce provide expose support uses "
    "currently today previously reemplaz* sustitu* substitu* remplac* ersetz* añad* agreg* adicion* ajout* замен* "
    "добав* 替换 替換 改为 改為 添加 新增 配置 文档 追加"
)
# What follows a command that is spoken of as a thing, or in a language that puts the verb last.
TOPIC_AFTER = Terms("script scripts target targets alias config configuration job step hook 脚本 腳本 スクリプト")
# Someone else runs it.
OTHER_RUNNER = Terms(
    "that_runs which_runs that_run that_executes which_executes will_run can_run users user developers "
    "ci workflow pipeline hook job readme dockerfile how_to"
)
# Leads into a fence that is to be written somewhere, if one of `HOLDERS` is named too.
WRITE = Terms(
    "create add write append insert put paste replace update change modify edit document contain* content* "
    "become* should_read look* 创建 添加 写入 新增 追加 作成"
)
HOLDERS = Terms(
    "sh bash md mdx rst txt yml yaml toml readme makefile justfile dockerfile docs documentation section script hook "
    "husky workflow job crontab file 文件 脚本"
)
SAMPLE = Terms("example examples usage output prints before currently old 示例 例")

# Programs that no sentence starts with, besides the allowed ones.
OTHER_PROGRAMS = (
    "git gh docker docker-compose podman kubectl curl wget pip pip3 pipx brew apt apt-get sudo rm mv cp mkdir touch "
    "chmod ln ls cat grep rg find sed awk jq diff wc test psql mysql sqlite3 redis-cli alembic prisma supabase vercel "
    "netlify wrangler firebase fly aws gcloud az uvicorn gunicorn flask streamlit twine ssh scp rsync kill pkill "
    "open ruby java zsh pwsh powershell cd export source timeout gofmt pre-commit"
)
# Programs whose names are ordinary words. Without backticks they need more to be taken for a command.
AMBIGUOUS_PROGRAMS = (
    "make just task go next time env test find open touch diff cat kill export source fly timeout coverage flow "
    "tap prove behave stack dune forge nest black swift dart mix bundle node python ruby java php bash sh git docker "
    "rails crystal expo helm pest pint hatch turbo ninja rake composer"
)
# Written like this and no more, these name a tool. They lack the files, or the `python -m`, that would start it.
INCOMPLETE = (
    "mypy pylint pyflakes bandit eslint stylelint shellcheck yamllint hadolint markdownlint bats clang-tidy cppcheck "
    "sphinx-build unittest doctest py_compile compileall bash_-n sh_-n php_-l node_--check node_-c"
)
# Words that end a command which is written without backticks.
AFTER_COMMAND = (
    "and or to in on at for from with without after before then again until so that which is are was must should "
    "will still now also all pass passes passed passing succeeds succeed fails fail exits returns reports shows "
    "completes runs works stays remains has gives produces compiles builds green zero no locally successfully "
    "clean cleanly suite suites linter tests + y e et und para pour pasa passa passe"
)
