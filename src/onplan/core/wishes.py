"""What a person's message means for the plan. It knows a closed set of phrases, and doubt lets the agent go."""

from __future__ import annotations

import re

from onplan.core.phrases import means_carry_on
from onplan.core.record import Record
from onplan.core.text import line

_READ = 2000  # characters from each end; what lies between was pasted
_PASTED = r"(?ms)```.*?(?:```|\Z)|`[^`\n]*`|^[ \t]*>[^\n]*"
_SENTENCE = r"(?:[^.!?\n。！？]|\.(?=\w))+[.!?。！？]*"
_FILLERS = frozenset("please pls ok okay now actually hey so but and then also let's lets kindly yes no".split())

_UNIT = (
    r"(?:sub-?)?(?:tasks?|phases?|steps?|parts?|items?|stages?|milestones?|sections?|stor(?:y|ies)|tickets?|todos?"
    r"|aufgaben?|schritte?|tareas?|tarefas?|fases?|pasos?|tâches?|étapes?|задач\w*|шаг\w*|этап\w*)"
)
_COUNT = r"(?:\d+|one|two|three|four|five|six|few|couple(?: of)?)"
_NAMED = rf"(?:{_UNIT} #?(?:[a-z]{{0,3}}-?\d|(?:one|two|three|four|five|[b-h])\b)|t\d{{2,}}|#\d)"
_POINTED = (
    rf"(?:(?:the )?(?:first|second|third|next|current|last|this|that|these|those|one|a single)(?: {_COUNT})? {_UNIT}"
    rf"|(?:this|that|the (?:first|next|current)) (?:one|{_COUNT})|{_COUNT} (?:more )?{_UNIT})\b"
)
_SOME = rf"(?:{_NAMED}|{_POINTED})"
_DO = (
    r"(?:do|implement|work on|finish|complete|run|execute|start|begin|tackle|handle|take|redo|carry out|fix|wrap up"
    r"|mach|erledige|haz|hacer|faça|fais|сделай|выполни)"
)
_NOT = r"(?:do not|don'?t|never|no need to|must not|mustn'?t|shouldn'?t|should not|without)"
_ASKED = r"(?:(?:can|could|would|will) you |(?:you|we) (?:can|may|should|must) |i(?: want| need|'d like) you to )?"
_THE_WORK = r"(?:the |this |that |our )?(?:whole |rest of the )?(?:plan|work|run|rest|remainder)\b"
_ELSE = rf"(?:the |any )?(?:others|rest|(?:other|later|remaining|further|more|new) {_UNIT}|anything else)\b"
# Each pattern is tried on a clause only if the message has one of its cues, since compiling them all is slow.
_LIMITS = {
    "stop halt pause quit": (
        rf"^{_ASKED}(?:just )?(?:stop|halt|pause|quit)(?:$| (?:here|there|now|right|for |after|before|when|once|at "
        rf"|until|and |so |work|every|immediately|it$|that$|what|with |between|{_THE_WORK}))"
        rf"|\b(?:and|then|but|,) (?:stop|halt|pause)(?:$| (?:here|there|for |after|before|and |so |until))"
    ),
    "cancel abort abandon scrap drop forget park shelve postpone leave skip ignore mind ditch": (
        rf"^{_ASKED}(?:cancel|abort|never ?mind|forget it)$|^{_ASKED}(?:cancel|abort|abandon|scrap|drop|ditch"
        rf"|forget(?: about)?|park|shelve|postpone|leave|skip|ignore|never ?mind) (?:{_THE_WORK}|{_ELSE}|{_SOME})"
        rf"|\bplan is (?:cancell?ed|abandoned|scrapped)|^(?:cancel|abort) (?:it|that|this|everything)$"
    ),
    "only just nur solo sólo só apenas seulement uniquement только": (
        rf"\b(?:only|just|nur|s[oó]lo|só|apenas|seulement|uniquement|только)(?: {_DO})?(?: die| la| el| a| o)?"
        rf" {_SOME}|{_SOME}[^,]{{0,30}} only(?:$| for | and | then | today)"
    ),
    "not don't dont never without need": (
        rf"\b{_NOT} (?:continue|proceed|go on|carry on|move on|go (?:any )?(?:further|beyond|past)|resume)"
        rf"(?:$| (?:with|to|yet|until|after|past|beyond|without|than|{_SOME}|{_THE_WORK}))"
        rf"|\b{_NOT} (?:{_DO}|touch|starting|doing|start on)(?: on)? (?:{_SOME}|{_THE_WORK}|{_ELSE}|yet)"
        rf"|\b(?:and|but) not {_SOME}|^not (?:{_SOME}|yet$|now$|today$)"
    ),
    "up until till through far past beyond": rf"\b(?:up to|until|till|through|as far as) (?:and including )?{_NAMED}",
    "wait hold enough today tonight tomorrow later further more nothing time check ask first day": (
        rf"^{_ASKED}(?:wait|hold off|hold on)(?: for (?:me|my|now)| until| before| till| on {_THE_WORK}| with )"
        rf"|^hold off$|\b(?:that'?s|that is) (?:enough|all for)|^enough\b|\b(?:done|enough) for (?:today|now|tonight)"
        rf"|call it a day|\bno (?:further|more) (?:{_UNIT}|work)|\bgo no further|\bone (?:{_UNIT} )?at a time and"
        rf"|\b(?:the rest|continue|resume|carry on|finish)\b[^,]{{0,30}}\b(?:tomorrow|later|another (?:day|time))$"
        rf"|\b(?:check (?:in|back|with me)|ask me|let me (?:review|look|check|see|read))\b[^,]{{0,30}}"
        rf"\b(?:after (?:each|every|{_SOME})|before (?:each|you (?:go|continue|move|start)|starting|{_SOME})|first$)"
        rf"|\bplan (?:is )?on hold"
    ),
    "stopp halt hör abbrechen brich para detente detén cancela cancelar pare arrête annule fermati стоп хватит": (
        r"^(?:stopp|halt|hör (?:\w+ ){0,4}auf|abbrechen|brich (?:\w+ ){0,3}ab|detente|cancelar? (?:el|o) plan"
        r"|par[ae] (?:aquí|aqui|ahora|agora|después|depois)|arrête|annule (?:le plan|tout)|fermati|стоп|хватит)"
    ),
}
_OTHER_SCRIPTS = (
    r"(?<!не )(?:остановись|остановитесь|отмени план)|(?<![不别別要])(?:停止|暂停|暫停|停下)|取消(?:这个|該|该)?计划"
    r"|(?:不要|别|先不)(?:继续|繼續|开始|做)|(?:只|仅|僅)(?:做|完成|执行|实现)|(?:タスク|フェーズ|ステップ)\S{0,6}(?:だけ|のみ)"
    r"|止めて|止まって|中止|멈춰|중지|중단|(?:작업|단계) ?\d+만"
)
# What makes "stop", or naming a task, no limit after all.
_TO_THE_END = (
    rf"\b(?:when|once|until|after)\b.{{0,30}}\b(?:all|every(?:thing| {_UNIT} is)|whole|entire|plan is|the plan$|the end"
    r"|you(?:'re| are) (?:done|finished|blocked|stuck)$)|\b(?:if|unless|falls|wenn)\b|\bnicht auf"
)
_GO_ON = (
    rf"^{_ASKED}(?:continue|carry on|go on|keep going|keep working|proceed|resume|go ahead)"
    rf"(?:$| (?:with|from|on|to|until)| and (?!{_DO} {_SOME}))"
    r"|\band (?:so on|keep going|continue|carry on|go on|the rest)"
    rf"|\b(?:{_DO}|resume|continue|work through|back to|on with)(?: with| on)? "
    rf"(?:{_THE_WORK}|(?:all|every)\b.{{0,20}}{_UNIT}|everything|the (?:other|remaining) )"
)
_GO_ON_CUES = "continue carry go going keep proceed resume plan rest remainder remaining all every everything other so"


class Wish(Record):
    limit: str = ""  # the sentences that limit the work
    goes_on: bool = False  # it plainly asks for the plan to be carried on
    asks: bool = False  # it has a question
    only_asks: bool = False


def read_wish(message: str) -> Wish:
    if means_carry_on(message):
        return Wish(goes_on=True)
    text = message if len(message) <= 2 * _READ else f"{message[:_READ]}\n{message[-_READ:]}"
    text = re.sub(_PASTED, " ", text) if "`" in text or ">" in text else text
    sentences = [each.strip() for each in re.findall(_SENTENCE, text.replace("’", "'")) if each.strip()]
    questions = [each for each in sentences if each.endswith(("?", "？"))]
    requests = [each for each in sentences if each not in questions or _is_request(each)]
    goes_on = any(map(_goes_on, requests))
    limits = [each for each in requests if _limits(each) or (not goes_on and _picks_tasks(each))]
    return Wish(
        limit=line(" ".join(limits), 300),
        goes_on=goes_on and not limits,
        asks=bool(questions),
        only_asks=bool(questions) and not requests,
    )


def _is_request(question: str) -> bool:
    return any(each.startswith(("can you ", "could you ", "would you ", "will you ")) for each in _clauses(question))


def _clauses(sentence: str) -> list[str]:
    """In lower case, without the words that only open or soften one."""
    clauses = []
    for part in re.split(r"[,;:]\s| [-–—]+ ", sentence.casefold().strip(" .!?。！？*_-")):
        words = [word for word in part.split() if word not in ("please", "pls")]
        while words and words[0] in _FILLERS and words[:2] not in (["no", "need"], ["no", "more"], ["no", "further"]):
            del words[0]
        clauses.append(" ".join(words))
    return clauses


def _has(cues: str, sentence: str) -> bool:
    return not set(cues.split()).isdisjoint(re.findall(r"[\w']+", sentence.casefold()))


def _limits(sentence: str) -> bool:
    if not sentence.isascii() and re.search(_OTHER_SCRIPTS, sentence.casefold()):
        return True
    patterns = [pattern for cues, pattern in _LIMITS.items() if _has(cues, sentence)]
    is_said = any(re.search(pattern, clause) for clause in _clauses(sentence) for pattern in patterns)
    return is_said and not re.search(_TO_THE_END, sentence.casefold().rstrip(" .!"))


def _picks_tasks(sentence: str) -> bool:
    """ "Do task 2" asks for that task. "Start with task 2" asks for the plan."""
    if not any(char.isdecimal() for char in sentence) and not _has("first next current this that one", sentence):
        return False
    picks = rf"^{_ASKED}(?:go ahead and )?{_DO} (?:die |la |el )?{_SOME}(?!.*\b(?:first|onwards?|before)\b)"
    return any(re.search(picks, clause) for clause in _clauses(sentence))


def _goes_on(sentence: str) -> bool:
    if not _has(_GO_ON_CUES, sentence):
        return False
    return any(re.search(_GO_ON, clause) and not re.search(rf"\b{_NOT}\b", clause) for clause in _clauses(sentence))
