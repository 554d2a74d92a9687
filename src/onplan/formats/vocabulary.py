"""The words that plans are written in. To teach onplan a spelling or a language, add it here.

Spaces separate entries, and `_` is a space inside one. All are lower case.
"""

# For each language: pending, in progress, done, skipped. The first word of each is the one written.
STATUS_WORDS = {
    "en": (
        (
            "pending todo to_do not_started not_yet_started not_done not_complete not_completed "
            "incomplete planned queued blocked on_hold paused deferred postponed upcoming backlog "
            "waiting unstarted"
        ),
        (
            "in_progress in\\_progress inprogress wip doing ongoing underway started partial partially "
            "partially_complete partially_completed partially_done mostly_complete mostly_done "
            "in_review"
        ),
        "complete completed done finished all_done fully_complete 100%",
        (
            "skipped cancelled canceled won't_do wont_do wontdo won't_fix wontfix abandoned dropped "
            "superseded obsolete not_needed descoped"
        ),
    ),
    "zh": (
        (
            "待开始 未开始 未完成 待办 待处理 待执行 待完成 待进行 待实施 待定 计划中 阻塞 已阻塞 暂停 "
            "暂缓 待验证 待验收 待确认"
        ),
        "进行中 正在进行 执行中 处理中 开发中 实施中 完成中 部分完成 基本完成",
        "已完成 完成 全部完成 已全部完成 已完结 已结束",
        "已跳过 跳过 已取消 已放弃 已废弃",
    ),
    "zh-hant": ("待開始 未開始 待辦 待處理 待執行", "進行中 執行中 處理中", "已完成", "已跳過 跳過"),
    "ja": (
        "未着手 未完了 未実施 保留",
        "作業中 対応中 実装中 着手中 部分完了 一部完了 ほぼ完了",
        "完了 完了済み 済み 実装済み",
        "スキップ 中止",
    ),
    "ko": ("대기 대기중 예정 미완료 미착수 보류", "진행_중 진행중 부분_완료", "완료 완료됨", "건너뜀 취소 취소됨"),
    "de": (
        "offen ausstehend geplant nicht_gestartet noch_nicht_gestartet nicht_begonnen blockiert",
        "in_arbeit in_bearbeitung läuft begonnen teilweise",
        "abgeschlossen fertig erledigt",
        "übersprungen abgebrochen entfällt verworfen",
    ),
    "es": (
        "pendiente por_hacer no_iniciado no_iniciada planificado planificada bloqueado bloqueada",
        "en_progreso en_curso en_proceso parcial",
        "completado completada completo completa hecho hecha terminado terminada finalizado finalizada",
        "omitido omitida cancelado cancelada descartado descartada",
    ),
    "pt": (
        "pendente a_fazer não_iniciado não_iniciada planejado planejada",
        "em_andamento em_progresso em_curso",
        "concluído concluída concluido concluida feito feita",
        "ignorado ignorada pulado",
    ),
    "fr": (
        "à_faire en_attente non_commencé planifié prévu bloqué",
        "en_cours",
        "terminé terminée fait faite complété complétée achevé achevée",
        "ignoré annulé annulée abandonné",
    ),
    "it": ("da_fare in_attesa pianificata", "in_corso", "completata completato fatto fatta", "saltata annullata"),
    "nl": ("te_doen gepland", "bezig in_uitvoering", "voltooid klaar afgerond gereed", "overgeslagen geannuleerd"),
    "pl": ("do_zrobienia oczekuje", "w_toku w_trakcie", "ukończone ukończona zakończone zrobione", "pominięte"),
    "ru": (
        "ожидает не_начато не_начата не_начат запланировано в_ожидании",
        "в_работе в_процессе частично",
        "завершено завершена завершён завершен выполнено выполнена выполнен готово сделано",
        "пропущено отменено отменена",
    ),
    "uk": ("очікує заплановано", "в_роботі в_процесі", "виконано зроблено", "скасовано"),
    "tr": ("bekliyor beklemede planlandı", "devam_ediyor", "tamamlandı tamamlandi bitti", "atlandı iptal"),
    "vi": ("chưa_bắt_đầu chưa_làm chờ", "đang_làm đang_thực_hiện", "hoàn_thành đã_hoàn_thành đã_xong xong", "bỏ_qua"),
    "id": ("belum belum_dimulai menunggu", "sedang_berjalan sedang_dikerjakan", "selesai", "dilewati dibatalkan"),
    "ar": ("معلق معلقة لم_تبدأ", "قيد_التنفيذ جاري", "مكتمل مكتملة منجز", "ملغى ملغاة"),
}

# These count only as the value of a status field. In a title they are ordinary words.
FIELD_STATUS_WORDS = (
    "open new ready next later draft proposed planning failed failing tbd no false not awaiting needs 未 待",
    "active current running working review reviewing testing implementing mostly nearly almost 当前",
    (
        "implemented verified passed passing pass shipped merged deployed delivered resolved closed "
        "fixed released landed accepted success succeeded ok yes true 已实现 已验证 已通过 已交付 "
        "已修复 已上线 通过 全部通过"
    ),
    "skip n/a removed rejected 取消 放弃",
)
STATUS_EMOJI = ("⬜☐🔲⏸❌⛔🔜□◻", "🔄🚧⏳🟡🔁▶🏗⌛", "✅✔☑✓☒🗹", "⏭🚫")
# Also used as decoration or for priority, so they count only beside a status word or in a status field.
FIELD_STATUS_EMOJI = ("📋🔴⚪⭕📝📅🕐⚠🔒○✗⏹", "🔵🟠🟨🔨🔧🏃🚀🎯👉", "🟢🟩🎉√", "")
BOXES = (" ?!　", "~-/>.…", "xX✓✔✅√☑хХ×ｘ", "")
# What may follow a status word in a title and leave it a status: "done on Monday", not "complete rewrite".
REMARK_OPENERS = "on in at by via as_of with for since until pending except am el le em"
POINTERS = "current current_focus current_phase active next now you_are_here 当前 当前阶段 當前 aktuell actual"

# What a numbered task is called, by the name of its list.
NOUNS = {
    "phases": (
        "phase fase phần faza fáze fas faz etapa etap étape etappe stage milestone meilenstein hito "
        "aşama tahap giai_đoạn фаза этап етап 阶段 階段 里程碑 フェーズ 段階 단계 페이즈 المرحلة مرحلة"
    ),
    "tasks": "task tarea tarefa tâche aufgabe taak zadanie görev задача задание 任务 任務 タスク 작업 태스크 المهمة",
    "steps": "step paso passo schritt stap krok adım bước langkah шаг крок 步骤 步驟 步 ステップ 手順 الخطوة",
    "parts": (
        "part sprint wave batch chunk slice track workstream iteration round week day session story "
        "user_story item fix pr commit teil parte partie 部分 批次 迭代 周 轮 期"
    ),
}
# The language of the status line that is added under a heading with this noun.
NOUN_LANGUAGES = {
    "zh": "阶段 任务 步骤 步 里程碑",
    "zh-hant": "階段 任務 步驟",
    "ja": "フェーズ 段階 タスク ステップ 手順",
    "ko": "단계 페이즈 작업 태스크",
    "de": "aufgabe schritt meilenstein",
    "es": "tarea paso hito",
    "pt": "tarefa",
    "fr": "étape tâche",
    "ru": "фаза этап задача шаг",
    "ar": "المرحلة مرحلة المهمة الخطوة",
}
STATUS_LABELS = {
    "en": "Status:",
    "zh": "状态：",
    "zh-hant": "狀態：",
    "ja": "ステータス：",
    "ko": "상태:",
    "de": "Status:",
    "es": "Estado:",
    "pt": "Status:",
    "fr": "Statut:",
    "ru": "Статус:",
    "ar": "الحالة:",
}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
# "Phase 1 results" speaks of a phase; it is not one.
MENTIONS = (
    "summary results result notes findings details progress log report review status checklist complete "
    "completed completion continued cont recap retrospective verification deliverables decisions errors "
    "总结 小结 结果 记录 详情 进度 完成 验收 续"
)

# The `Name:` lines that mean something. Case, spaces, `-` and `_` do not matter in a name.
LABELS = {
    "status": (
        "status state phasestatus taskstatus currentstatus estado statut stato durum trạngthái статус "
        "состояние стан 状态 狀態 当前状态 阶段状态 完成状态 状態 ステータス 상태 الحالة"
    ),
    "check": "check checks acceptancecheck acceptancechecks",
    "depends": (
        "dependson depends dependencies dependency deps blockedby prerequisites prerequisite 依赖 依賴 "
        "前置依赖 依存 의존성 dependede dependencias dependências abhängigkeiten dépendances зависимости"
    ),
    "owner": "owner",
    "protect": "protect",
    "scope": "scope",
    "forbid": "forbid",
    "requires": "requires",
    "review": "review",
    "timeout": "timeout",
    "run": "run 运行 執行 执行 実行 실행 ejecutar",
    "expected": "expected expect expectedoutput expectedresult 预期 預期 预期结果 預期結果 期望 期待 esperado",
    "goal": "goal objective 目标 目標 목표 ziel objetivo objectif obiettivo цель الهدف",
    "note": (
        "note notes decision decisions error errors nextstep nextsteps next currentphase result results "
        "outcome findings finding progress evidence blocker blockers started completed finished done "
        "updated lastupdated completedon completedat date 备注 備註 结果 决策 错误 下一步 进展 完成时间 "
        "完成日期 更新时间 notas nota notizen заметки メモ"
    ),
}
NOTHING = (
    "none no nothing n/a na nil null - — – tbd todo ? keine nada ninguna ninguno nenhuma aucune нет 无 無 なし 없음"
)
NOBODY = "unassigned anyone any all everyone nobody me you us team self user human agent ai main unknown 待定"

# Section headings, by what they hold.
SECTIONS = {
    "goal": (
        "goal goals objective objectives purpose project_goal 目标 目標 项目目标 任务目标 总目标 "
        "总体目标 목표 ziel objetivo objectif obiettivo цель الهدف"
    ),
    "progress": "progress task_progress to_dos todos",
    "steps": (
        "phases steps stages milestones implementation_steps implementation_phases execution_steps "
        "plan_steps step_by_step fases fasi phasen pasos passos schritte étapes etapas этапы фазы шаги "
        "阶段 階段 各阶段 步骤 步驟 实施步骤 执行步骤 实现步骤 实施阶段 执行阶段 任务阶段 计划阶段 "
        "フェーズ 手順 実装手順 実装ステップ 단계 구현_단계 المراحل"
    ),
    "work": (
        "tasks task_list task_breakdown todo to_do plan the_plan implementation execution work "
        "work_items action_items action_plan checklist changes proposed_changes roadmap approach "
        "current_plan tareas tarefas tâches aufgaben задачи план 任务 任務 计划 計畫 执行计划 实施计划 "
        "待办 进度 タスク 작업"
    ),
    "notes": (
        "notes note working_notes decisions decision_log key_decisions errors error_log next_step next_steps "
        "current_phase current_status findings surprises outcomes progress_log progress_notes "
        "session_log log work_log changelog history results blockers implementation_notes 备注 備註 "
        "笔记 已做决策 决策 遇到的错误 错误 下一步 当前阶段 當前階段 当前状态 notas decisiones errores "
        "notizen entscheidungen fehler заметки メモ"
    ),
    "aside": (
        "success_criteria success_metrics acceptance definition_of_done done_when done_criteria "
        "exit_criteria completion_criteria key_questions open_questions questions legend status_legend "
        "out_of_scope non_goals risks constraints assumptions references example examples template "
        "验收 驗收 成功标准 完成标准 关键问题 關鍵問題 图例 风险 约束 criterios critérios critères "
        "erfolgskriterien offene_fragen критерии 完了条件 受け入れ"
    ),
    "closing": (
        "deliverables final_verification verification validation "
        "test_plan testing_checklist manual_testing self_review prerequisites "
        "验证 驗證 検証 검증"
    ),
}
# A heading that ends with one of these is of that kind, whatever comes before.
SECTION_ENDINGS = {
    "aside": "criteria questions legend 标准",
    "closing": "checklist チェックリスト 检查清单",
    "steps": "phases steps 阶段 步骤",
    "work": "changes",
}
# Outside the steps and the work, more words must be among these: "Errors encountered", not "Errors page".
SECTION_JOINERS = "& / and_ made encountered so_far log plan steps checklist checks tests commands"
OTHER_STEPS = "next test verif valid repro rollback 验证 测试 复现 下一"
# Verbs that open a line which tells someone to do something.
INSTRUCTIONS = (
    "add adjust build change check clean configure convert create define delete deploy document drop enable ensure "
    "expose extend extract fix generate handle implement import install integrate introduce keep make migrate modify "
    "move pass port read refactor register remove rename replace report rewrite run set split store switch test "
    "update upgrade use validate verify wire write crear añadir agregar actualizar criar adicionar atualizar créer "
    "ajouter implementar добавить создать обновить 添加 新增 创建 新建 建立 修改 实现 實作 更新 删除 重构 编写"
)
# What the column of a table holds.
NOTE_COLUMNS = "note result outcome evidence comment progress date commit 备注 備註 结果 結果 证据 进度 时间"
TITLE_COLUMNS = "title name description work action what 名称 内容 描述 说明 工作 事项"

# Programs that make a line of text recognisable as a command.
PROGRAMS = (
    "make just npm npx pnpm yarn bun deno node python python3 py pytest tox nox uv uvx poetry ruff mypy "
    "cargo go mvn gradle dotnet swift xcodebuild flutter dart mix bundle rake rspec composer php "
    "phpunit ctest cmake sh bash zsh pwsh git grep rg test curl docker tsc eslint jest vitest true "
    "false exit cd ls cat diff"
)
SUBCOMMANDS = "test tests check lint build run exec vet verify typecheck ci all fmt clippy compose unittest"
# The languages of a fence that holds commands.
SHELLS = "sh bash zsh shell console terminal shell-session text powershell pwsh ps1 cmd bat"
# Words that show such a line to be a sentence after all.
PROSE_WORDS = "sure that the is are to and should must has passes returns shows works exists"
