"""What a person's own words ask of away mode. When unsure, nothing: the agent has tools too.

A clause counts only if it is made wholly of known phrases, so a negation or a task that merely
contains one never does. The exception is a phrase that plainly stands before or after a task.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeVar, get_args

from ipet_desktop.away import phrasebook
from ipet_desktop.core.vocabulary import Level, Preference

Whereabouts = Literal["leaving", "back"]
_STILL_STANDING = (*get_args(Whereabouts), "conservative")
_Meaning = TypeVar("_Meaning")

_LONGEST_PROMPT = 200_000
_LONGEST_PROSE = 4000  # more than this was pasted, and only its first and last lines were typed
_LONGEST_CLAUSE = 120

_FENCED = r"(?s)(```|~~~).*?(?:\1|\Z)"
_QUOTED = (
    r"(?s)`[^`]*`?|\"[^\"]*\"?|“[^”]*”?|‘[^’]*’?|「[^」]*」?|『[^』]*』?|《[^》]*》?"
    r"|(?<![a-z0-9])'(?:[^'\n]|'(?=[a-z]))*'?|\{[^}]*\}?|\[[^]]*\]?"
    r"|<([a-z][\w-]*+)[^<>]*+>.*?(?:</\1>|\Z)"
)
_NOT_PROSE = r"(?m)^(?: {4}|\t| *(?:[>#|*+-]|//|\d+[.)] )).*"
_INTRODUCED = r":(?: *\n(?s:.*)| .*|(?=[^\x00-\x7f]).*)"
_SENTENCE = r"(?:[^.。!?\n]|\.(?=\w))+[.。!?]*"
_CLAUSE_BREAK = r"[,;、—]| -+ |\bbut\b|但是|不过"
_OMITTED = "_"  # no phrase has it, so the clause around something left out does not count


class Wishes(NamedTuple):
    whereabouts: Whereabouts | None = None
    preference: Preference | None = None
    level: Level | None = None


def recognise(text: str, is_leaving: bool = False) -> Wishes:
    """`is_leaving`: the text is the note with which away mode starts."""
    prose = _prose(text)
    if not prose or re.search(phrasebook.NOT_MEANT, prose):
        return Wishes()
    sentences = [sentence.strip() for sentence in re.findall(_SENTENCE, prose)]
    said = {meaning for sentence in sentences for meaning in _stated_in(sentence)}
    others = sum(_meanings(clause) is None for each in sentences for clause in _clauses(each))
    # A bare "静音" may be one entry in a list, unless nothing else is said, or the user is leaving
    # with one task.
    if not others:
        said |= {plain for vague, plain in phrasebook.AMBIGUOUS.items() if vague in said}
    elif "hush" in said and others == 1 and (is_leaving or "leaving" in said):
        said.add("silence")
    if said & {"completion_only", "urgent_only"}:  # "Be quiet, and call me when it's done."
        said.discard("silence")
    return Wishes(
        _the_one(get_args(Whereabouts), said),
        _the_one(get_args(Preference), said),
        _the_one(get_args(Level), said),
    )


def _the_one(meanings: tuple[_Meaning, ...], said: set[str]) -> _Meaning | None:
    found = [meaning for meaning in meanings if meaning in said]
    return found[0] if len(found) == 1 else None


def _prose(text: str) -> str:
    """The person's own words, without code, quotations, lists or what a colon introduces."""
    if len(text) > _LONGEST_PROMPT:
        return ""
    lines = re.sub(_FENCED, _OMITTED, text.lstrip("\ufeff")).rstrip().splitlines()
    text = unicodedata.normalize("NFKC", "\n".join(lines)).lower()
    if len(text) > 2 * _LONGEST_PROMPT:  # a ligature can unfold into many letters
        return ""
    text = re.sub(r"(?<=[a-z])’(?=[a-z])", "'", text)
    text = re.sub(_NOT_PROSE, _OMITTED, re.sub(_QUOTED, _OMITTED, text))
    text = re.sub(_INTRODUCED, f",{_OMITTED}", re.sub(phrasebook.IDLE_COMMA, " ", text))
    if len(text) > _LONGEST_PROSE:
        ends = text.partition("\n")[0], _OMITTED, text.rpartition("\n")[2]
        return "\n".join(line for line in ends if len(line) <= _LONGEST_PROSE)
    return text


def _clauses(sentence: str) -> list[str]:
    # Emoji and closing marks add nothing to the words.
    plain = "".join(char for char in sentence if unicodedata.category(char) not in ("So", "Mn"))
    return [" ".join(part.split()).strip(".。!?~ ") for part in re.split(_CLAUSE_BREAK, plain)]


def _stated_in(sentence: str) -> Iterator[str]:
    clauses = _clauses(sentence)
    others = [clause for clause in clauses if _meanings(clause) is None]
    # After a question or a condition has begun, only an opening "I'm cooking," or "be careful,"
    # still stands.
    hedged = "?" in sentence or any(re.search(phrasebook.CONDITION, other) for other in others)
    for clause in clauses[:-1] if "?" in sentence else clauses:
        meanings = _meanings(clause)
        found = _beside_a_task(clause) if meanings is None else meanings
        yield from (meaning for meaning in found if not hedged or meaning in _STILL_STANDING)
        if meanings is None and (hedged or re.search(phrasebook.MENTION, clause)):
            return


def _beside_a_task(clause: str) -> Iterator[str]:
    """As in "谨慎点继续调研", or "finish the docs and be careful"."""
    if opening := _opening().match(clause[:_LONGEST_CLAUSE]):
        meanings = set(_meanings(opening[0].strip()) or ()) - set(phrasebook.AMBIGUOUS)
        if meanings - set(get_args(Whereabouts)):  # "I'm back and forth" says nothing
            yield from meanings
    for start in range(max(1, len(clause) - _LONGEST_CLAUSE), len(clause)):
        task, ending = clause[:start], clause[start:]
        found = _meanings(ending)
        if found and (not ending.isascii() or re.search(phrasebook.TASK_ENDS, task)):
            doubts = (phrasebook.GOVERNING, phrasebook.MENTION, phrasebook.CONDITION)
            is_governed = any(re.search(doubt, task) for doubt in doubts)
            if re.search(phrasebook.TO_THE_AGENT, ending) and not is_governed:
                yield from set(found) - {*get_args(Whereabouts), *phrasebook.AMBIGUOUS}
            return


def _meanings(clause: str) -> list[str] | None:
    """None if the clause has any words of its own."""
    match = _grammar().fullmatch(clause) if len(clause) <= _LONGEST_CLAUSE else None
    return [meaning for meaning, words in match.groupdict().items() if words] if match else None


@functools.cache
def _opening() -> re.Pattern[str]:
    return re.compile(f"{_grammar().pattern}(?={phrasebook.TASK_BEGINS})")


@functools.cache
def _grammar() -> re.Pattern[str]:
    phrases = (f"(?P<{name}>{'|'.join(each)})" for name, each in phrasebook.PHRASES.items())
    return re.compile(rf"(?:(?:{'|'.join((*phrases, *phrasebook.FILLERS))})(?![a-z]) ?){{0,6}}")
