"""The words in which people limit an agent's work, or send it on.

A clause is reduced to tokens: TASK is one or a few particular tasks, PLAN all of them, REST those that remain.
"""

Phrase = tuple[str, str, str]  # a pattern for what comes before, the key words, and a pattern for what follows

DROPPED = frozenset("please pls plz kindly the teh a an any bitte die der den la el le o".split())
REQUESTS = ("can you ", "could you ", "would you ", "will you ", "can we ", "could we ")
TAGS = (", ok", ", okay", ", right", ", yeah", ", please", ", alright")
ASKING = tuple(f"{word} " for word in "what what's which why how should".split())
EXCLUDING = ("NOT", "DROP", "before", "nothing", "scope", "LATER")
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
        "do doing implement implementing finish finishing complete run execute start starting begin tackle handle "
        "redo mach mache erledige haz hacer faça fais сделай выполни"
    ),
    "NOT": "not don't dont doesn't won't never mustn't shouldn't needn't without nicht",
    "ONLY": "only onyl just merely solely nur solo sólo só apenas seulement uniquement только",
    "STOP": "stop stpo sotp halt pause quit stopp detente arrête arrêtez fermati стоп хватит остановись остановитесь",
    "DROP": (
        "cancel abort abandon scrap drop ditch forget park shelve postpone defer leave skip ignore omit abbrechen "
        "cancela cancelar annule отмени"
    ),
    "GO_ON": "continue contiune continuar continua sigue продолжай weiter continuing proceed proceeding resume",
    "AFTER": "after once when dopo nach después depois après после",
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
    ("week|month|time|day", r"\b(?:THIS|another|other) (?:week|month|time|day)\b", "LATER"),
    ("ID", r"\bUNIT ID\b", "UNIT N"),
    (
        "ID|N",
        r"(?:(?<=^DO )|(?<=^ONLY )|(?<= ONLY DO )|(?<=^ONLY DO ))"
        r"(?:ID|N)(?: (?:and|to|through) (?:ID|N))*(?=$| (?:and|then|ONLY|for)\b)",
        "TASK",
    ),
    ("UNIT", r"\b(?:other|remaining|further|more|new|LATER|subsequent|following) UNIT\b", "REST"),
    ("UNIT", r"\b(?:all|every)(?: of)?(?: \w+)? UNIT\b", "PLAN"),
    (
        "UNIT",
        r"\bUNIT (?:N|one|[b-h])\b(?: (?:and|to|through) (?:N|ID))*(?: N)*|\b(?:THIS |N |one |last )+UNIT\b",
        "TASK",
    ),
    ("THIS", r"\bTHIS (?:THIS )?(?:one|N)\b(?= ?$| (?:and|then|ONLY|is|for|now|up|so|first)\b)", "TASK"),
    ("ID", r"(?:(?<=AFTER )|(?<=until )|(?<=DO )|(?<=DO on )|(?<=to ))ID\b|^ID\b", "TASK"),
    ("REST", r"\bREST of TASK\b", "TASK"),
    ("PLAN|REST", r"\b(?:THIS |our |whole |entire |approved )+PLAN\b", "PLAN"),
    ("REST", r"\bREST of (?:PLAN|it|them|UNIT)\b|\b(?:all )?REST\b", "REST"),
)
_WORK = "(?:TASK|PLAN|REST)"
_THEN = r"(?:^|\b(?:and|then|but|so) )"
LIMITING: tuple[Phrase, ...] = (
    (
        rf"(?:{_THEN}(?:ONLY )?|\b(?:(?:you|time) to|(?:you|we) (?:can|should)) )",
        "STOP",
        rf"(?: toi)?(?:$| (?:here|there|now|right|for|AFTER|before|at|until|and|so|(?:all )?(?:work|DO)|every\w+"
        rf"|immediately|what|with|between|{_WORK}|it$|THIS$))",
    ),
    (
        "^(?:ONLY )?",
        "DROP",
        rf"(?:$|(?: about)? (?:{_WORK}|everything|whole thing|(?:it|THIS|(?:THIS )?(?:work|run))(?:$| for | until )))",
    ),
    ("^NOT ", "mind", f"(?:$| {_WORK})"),
    ("^", "nevermind|enough", "$"),
    (r"\bNOT DO (?:THIS|it)(?: \w+)? ", "anymore|more", ""),
    (r"^(?:GO_ON|DO (?:REST|PLAN|everything))\b.* ", "except|but", r"(?:(?<=except)| DROP| NOT (?!use|forget))"),
    (
        "(?<!NOT )(?<!'s )(?<!is )",
        "ONLY",
        r"(?: (?:DO|want|need|with|for|up|to|GO_ON|on|about|like|you))* (?:TASK|THIS$|THIS for )",
    ),
    (
        r"(?:^|\b(?:DO|i|but|with) )",
        "ONLY",
        r"(?: DO| want| need)?(?: \w+){1,3} (?:UNIT|today)(?:$| (?:and|then|for)\b)",
    ),
    (
        r"(?:^|(?<!NOT )\bDO |\b(?:with|on|but) )",
        "TASK",
        r"(?: \w+){0,2} (?:ONLY|alone)(?:$| (?:for|and|then|today|now)\b)",
    ),
    (r"\b(?:limit|restrict|confine|keep|stick)(?: yourself| it| work)? to ", "TASK", ""),
    ("", "NOT", rf" GO_ON(?:$| (?:with|to|LATER|until|AFTER|past|beyond|NOT|{_WORK}))"),
    (r"\bNOT go ", "further|beyond|past", ""),
    (
        "",
        "NOT",
        r" (?:(?:DO|touch|change|write|go|get|move|worry|about|on|to|into|with|of|pick|up) )+"
        rf"(?:{_WORK}(?! ONLY)|anything(?:$| (?:else|more|new|until))|another one|\w+ UNIT$|(?:\w+ ){{0,2}}LATER)",
    ),
    (r"(?:^|\b(?:and|but) )", "NOT", " (?:TASK|LATER$|now$|today$)"),
    (
        r"\b(?:nothing|anything|no more|no REST|everything|PLAN)\b.*",
        "AFTER|beyond|past|but|except|besides|than",
        " TASK",
    ),
    (_THEN, "nothing", " (?:else|more|further|AFTER (?:it|THIS))$"),
    (_THEN, "no", " (?:REST|(?:further|more)(?:$| (?:work|changes|AFTER|for|today)))"),
    (r"^ONLY .* for ", "now|today", "$"),
    (r"\b(?:TASK|PLAN|THIS|it) on ", "hold", ""),
    (r"\bTASK\b.*\bout of ", "scope", ""),
    ("", "scope", r"\b.* is TASK"),
    (r"\b(?:and|then) (?:DROP it |hand (?:it )?|report )", "there|back", "(?:$| to me)"),
    (r"^end ", "session|here|there", ""),
    (r"^take ", "break", ""),
    (r"^go as ", "far", " as"),
    (r"\bgo no ", "further", ""),
    (r"\b(?:up to|until|till|far as|end of)(?: and including)? ", "TASK", ""),
    (r"\b(?:end|wrap|DO) AFTER ", "TASK", ""),
    (rf"{_WORK}\b.{{0,20}}", "LATER|enough|cancelled|canceled|abandoned|scrapped|off|dropped", r"(?:$| for\b| thanks)"),
    (r"\b(?:GO_ON|DO|pick)(?: \w+){0,2} ", "LATER", "$"),
    (r"\b(?:i|i'll|i will|i can|let me) (?:DO|take) ", "REST", ""),
    (rf"{_WORK} (?:is |are )?NOT needed ", "LATER", ""),
    (r"\bcan ", "wait", "$"),
    (r"\b(?:TASK|THIS) (?:is |be |will be )?", "last", "(?:$| (?:one|UNIT))"),
    (r"\bmake ", "TASK", "$"),
    (r"\bTASK THIS and ", "see|show|check|let|wait|we'll", ""),
    (
        _THEN,
        "wait|hold",
        rf"(?: off$|(?: off| on)? (?:for (?:me|my|now)|(?:until|till) (?:i|we|my)\b|(?:on |with )?{_WORK}))",
    ),
    (r"\b(?:and|then) ", "wait", "$"),
    (r"\b(?:and|then) ", "check", " (?:in|back)(?: with me)?$"),
    (r"(?:^|\b(?:that's|THIS is|THIS will) )", "enough|it|all", "(?:$| for (?:now|today|tonight))"),
    (r"\b(?:done|finished|enough) for ", "today|now|tonight|night|day", ""),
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
# What makes such a clause no limit after all: the end that it names is the plan's own, or it has a condition.
UNLIMITING: tuple[Phrase, ...] = (
    (
        "",
        "AFTER|until|at",
        r" (?:PLAN|all|everything|(?:very )?end|(?:you're|you are) (?:done|finished|blocked|stuck)$)",
    ),
    (r"^STOP (?:and \w+(?: me)?|here|there) ", "if|unless|AFTER", " (?!TASK|THIS|that's|you can|possible)"),
    (r"\bNOT ", "auf", ""),
)
# "Do task 2" asks for that task. "Start with task 2", and "do task 2 first", ask for the plan.
PICKING: tuple[Phrase, ...] = ((r"^(?:DO|fix|take|GO_ON with) ", "TASK", r"(?!.*\b(?:THIS|onwards?|end)$)"),)
# What keeps a sentence from being an order to go on now.
PROVISOS: tuple[Phrase, ...] = (("^", "AFTER|if|unless|until|before", ""), ("^let ", "me", ""))
# These lift a limit, so each is a plain order.
GOING_ON: tuple[Phrase, ...] = (
    (
        r"(?:^|\b(?:and|then) )",
        "GO_ON",
        r"(?:$| (?:from|until|now|again|but|and(?! DO TASK)|with (?:it|THIS|work)$)\b)",
    ),
    ("^", "get|off|go|let's", r" (?:to work|started|going|you go|for it)(?: again)?$"),
    (r"\band so ", "on", ""),
)
GOING_TO_THE_END: tuple[Phrase, ...] = (
    (rf"{_THEN}(?:DO|GO_ON(?: with| on)?|get on with|back to) ", "PLAN|REST|everything", r"(?! (?:myself|LATER|file))"),
    (r"\b(?:and|then) ", "REST", "$"),
    (r"^(?:DO them |all of |whole )", "all|them|thing", "$"),
    (r"^NOT STOP (?:until|before) ", "PLAN|everything|all|end", ""),
)
DEFERRING: tuple[Phrase, ...] = (
    (r"\bNOT (?:really )?", "know|sure|decided|understand|follow", ""),
    (r"^(?:give me |one |ONLY |wait )", "minute|sec|moment|THIS", "$"),
    (r"^(?:good |tough )?", "question|brb|hmm|wait", "$"),
    (r"\bno ", "idea", ""),
    (r"\b(?:let me|i'll|i will|i need to|i have to) ", "think|ask|check|see|look|get|find", ""),
    ("^", "explain|clarify|elaborate|tell|show|hang|hold", ""),
    (r"\b(?:i|i'll|we|we'll|NOT)\b.*", "LATER", "$"),
)
UNSPACED_LIMITS = (
    r"(?<![不别別要])(?:停止|暂停|暫停|停下)(?![ボ按键])|取消(?:这个|該|该)?计划|(?:不要|别|先不)(?:继续|繼續|开始|做)"
    r"|(?:只|仅|僅)(?:做|完成|执行|实现)|(?:タスク|フェーズ|ステップ)\S{0,6}(?:だけ|のみ)|止めて|止まって|中止"
    r"|멈춰|중지|중단|(?:작업|단계) ?\d+만"
)
