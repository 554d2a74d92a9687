"""The words in which people limit an agent's work, or send it on.

A clause is reduced to tokens: TASK is one or a few particular tasks, PLAN all of them, REST those that remain.
"""

Phrase = tuple[str, str, str]  # a pattern for what comes before, the key words, and a pattern for what follows

DROPPED = frozenset("please pls kindly the a an any bitte die der den la el le o".split())
REQUESTS = ("can you ", "could you ", "would you ", "will you ", "can we ", "could we ")
OPENINGS = (
    *REQUESTS,
    *(f"{word} " for word in "ok okay now actually hey so but and then also let's lets yes first time to".split()),
    *(f"{who} {may} " for who in ("you", "we") for may in ("can", "may", "should", "must", "will", "need to")),
    *("i want you to ", "i need you to ", "i'd like you to ", "go ahead and ", "we'll ", "i'll have you "),
)
TOKENS = {
    "UNIT": (
        "task tasks subtask subtasks phase phases step steps part parts item items stage stages milestone milestones "
        "section sections story stories ticket tickets todo todos checkbox aufgabe aufgaben schritt schritte tarea "
        "tareas tarefa tarefas fase fases paso pasos tâche tâches étape étapes задача задачу задачи шаг этап"
    ),
    "N": "two three four five six seven eight nine ten few couple",
    "THIS": ("this that these those current next first second third fourth single diese dieser esta cette ce эту этой"),
    "DO": (
        "do doing implement implementing finish finishing complete run execute start starting begin tackle handle take "
        "redo fix mach mache erledige haz hacer faça fais сделай выполни"
    ),
    "NOT": "not don't dont doesn't won't never mustn't shouldn't needn't without nicht",
    "ONLY": "only just merely solely nur solo sólo só apenas seulement uniquement только",
    "STOP": "stop halt pause quit stopp detente arrête arrêtez fermati стоп хватит остановись остановитесь",
    "DROP": (
        "cancel abort abandon scrap drop ditch forget park shelve postpone defer leave skip ignore omit abbrechen "
        "cancela cancelar annule отмени"
    ),
    "GO_ON": "continue continuing proceed proceeding resume",
    "AFTER": "after once when nach después depois après после",
    "LATER": "later tomorrow yet morgen mañana demain завтра",
    "PLAN": "plan",
    "REST": "rest remainder others",
}
# In order: the key words, a phrase, and the token that stands for it.
JOINED = (
    ("NOT", r"\bDO NOT\b|\bNOT(?: (?:want|need|have|bother|like|wish)(?: you)?(?: to)?)?\b", "NOT"),
    ("need", r"\bno need to\b", "NOT"),
    (
        "on|going|ahead|out|up|working",
        r"\b(?:(?:carry|go|move|moving|going) on|keep (?:going|working)|go ahead$)",
        "GO_ON",
    ),
    ("on|out|up|through", r"\b(?:work(?:ing)? (?:on|through)|carry out|wrap up)\b", "DO"),
    ("UNIT", r"\b(?:other|remaining|further|more|new|LATER|subsequent|following) UNIT\b", "REST"),
    ("UNIT", r"\b(?:all|every)(?: of)?(?: \w+)? UNIT\b", "PLAN"),
    ("UNIT", r"\bUNIT (?:N|one|[b-h])\b(?: (?:and|to|through) N)*(?: N)*|\b(?:THIS |N |one |last )+UNIT\b", "TASK"),
    ("THIS", r"\bTHIS (?:THIS )?(?:one|N)\b(?= ?$| (?:and|then|ONLY|is|for|now|up|first)\b)", "TASK"),
    ("PLAN|REST", r"\b(?:THIS |our |whole |entire |approved )+PLAN\b", "PLAN"),
    ("REST", r"\bREST of (?:PLAN|it|them|UNIT)\b|\b(?:all )?REST\b", "REST"),
)
_WORK = "(?:TASK|PLAN|REST)"
LIMITING: tuple[Phrase, ...] = (
    (
        r"(?:^(?:ONLY )?|\b(?:and|then|but|(?:you|time) to|(?:you|we) (?:can|should)) )",
        "STOP",
        rf"(?:$| (?:here|there|now|right|for|AFTER|before|at|until|and|so|work\w*|every\w+|immediately|what|with"
        rf"|between|{_WORK}|it$|THIS$))",
    ),
    ("^(?:ONLY )?", "DROP", rf"(?:$|(?: about)? (?:{_WORK}|it$|THIS$|everything|(?:THIS )?(?:work|run)$))"),
    ("^NOT ", "mind", f"(?:$| {_WORK})"),
    (
        "",
        "ONLY",
        r"(?: (?:DO|want|need|with|for|up|to|GO_ON|on|about|like|you))* (?:TASK|THIS$|THIS for (?:now|today))",
    ),
    ("(?<!NOT DO )", "TASK", r"(?: \w+){0,2} (?:ONLY|alone)(?:$| (?:for|and|then|today|now)\b)"),
    ("", "NOT", rf" GO_ON(?:$| (?:with|to|LATER|until|AFTER|past|beyond|NOT|{_WORK}))"),
    (r"\bNOT go ", "further|beyond|past", ""),
    (
        "",
        "NOT",
        rf" (?:(?:DO|touch|go|get|move|worry|about|on|to|into|with|of) )+"
        rf"(?:{_WORK}(?! ONLY)|LATER|anything (?:else|more))",
    ),
    (r"(?:^|\b(?:and|but) )", "NOT", " (?:TASK|LATER$|now$|today$)"),
    (
        r"\b(?:nothing|anything|no more|no REST|everything|PLAN)\b.*",
        "AFTER|beyond|past|but|except|besides|than",
        " TASK",
    ),
    ("^", "no", " (?:REST|further|more)(?:$| (?:work|AFTER|for|today))"),
    (r"\bgo no ", "further", ""),
    (r"\b(?:up to|until|till|through|far as|end of)(?: and including)? ", "TASK", "(?! (?:to|and|onwards?) )"),
    (rf"{_WORK}\b.{{0,20}}", "LATER|enough|cancelled|canceled|abandoned|scrapped|off|dropped", r"(?:$| for\b| thanks)"),
    (r"\b(?:GO_ON|DO|pick)(?: \w+){0,2} ", "LATER", "$"),
    (rf"{_WORK} (?:is |are )?(?:NOT needed|can wait|on )", "LATER|hold", ""),
    (rf"{_WORK} can ", "wait", ""),
    (r"\b(?:TASK|THIS) (?:is |be |will be )?", "last", "(?:$| (?:one|UNIT))"),
    (r"\bmake ", "TASK", "$"),
    (
        r"(?:^|\b(?:and|then) )",
        "wait|hold",
        rf"(?: off$|(?: off| on)? (?:for (?:me|my|now)|until|before|till|(?:on |with )?{_WORK}))",
    ),
    (r"\b(?:and|then) ", "wait", "$"),
    (r"(?:^|\b(?:that's|THIS is|THIS will) )", "enough|it|all", "(?:$| for (?:now|today|tonight))"),
    (r"\b(?:done|finished|enough) for ", "today|now|tonight", ""),
    (r"\bcall it ", "day|night", ""),
    (r"\b(?:TASK|one) at ", "time", ""),
    (
        r"\b(?:end your|check (?:in|back)|report back|(?:ask|with|to|let|ping|show|tell) me)\b.*",
        "AFTER|before|between",
        r" (?:each|PLAN$|TASK|UNIT|you (?:GO_ON|DO TASK)|GO_ON|DO TASK)",
    ),
    ("^", "hör|hoer", r"(?: \w+){0,4} auf"),
    ("^", "para|pare", " (?:aquí|aqui|ahora|agora|AFTER)"),
)
# What makes such a phrase no limit after all: the end that it names is the plan's own, or it has a condition.
UNLIMITING: tuple[Phrase, ...] = (
    (
        "^(?!.*TASK).*",
        "AFTER|until",
        r"\b.*\b(?:PLAN|all|everything|end|(?:you're|you are) (?:done|finished|blocked|stuck))\b",
    ),
    ("(?<!even )", "if|unless|falls|wenn", "(?! (?:you can|possible))"),
    (r"\bNOT ", "auf", ""),
)
# "Do task 2" asks for that task. "Start with task 2" asks for the plan.
PICKING: tuple[Phrase, ...] = ((r"^DO ", "TASK", r"(?!.*\b(?:THIS|onwards?|before)$)"),)
GOING_ON: tuple[Phrase, ...] = (
    (r"(?:^|\b(?:and|then) )", "GO_ON", "(?:$| (?:with|from|on|to|until|and|now|again)\\b)"),
    (r"(?<!NOT )\b(?:DO|GO_ON|back to|on with|and|then)(?: with| on)? ", "PLAN|REST|everything", ""),
    (r"\b(?:and so|DO them) ", "on|all", ""),
)
UNSPACED_LIMITS = (
    r"(?<![不别別要])(?:停止|暂停|暫停|停下)|取消(?:这个|該|该)?计划|(?:不要|别|先不)(?:继续|繼續|开始|做)|(?:只|仅|僅)(?:做|完成|执行|实现)"
    r"|(?:タスク|フェーズ|ステップ)\S{0,6}(?:だけ|のみ)|止めて|止まって|中止|멈춰|중지|중단|(?:작업|단계) ?\d+만"
)
