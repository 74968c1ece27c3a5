"""Columns that say who or which a row is. Their labels stay off a shared page unless asked for."""

import re
from collections import Counter
from functools import lru_cache

import pandas as pd

_PERSON = (
    r"(patient|participant|respondent|subject|person|customer|client|employee|student|pupil|member"
    r"|user|owner|author|doctor|physician|surgeon|nurse|therapist|teacher|manager|agent|driver"
    r"|player|interviewer|observer|rater|operator|contact|staff|parent|mother|father|child|guardian"
    r"|donor|buyer|seller|applicant|candidate|passenger|guest|tenant|salesperson|technician|clinician"
    r"|provider|consultant|instructor|caregiver|coach|judge|resident|borrower|worker|rep|holder|pt)s?"
)
_NUMBER = r"(no|nr|num|number|code|#)"
_COUNTER = re.compile(
    r"index|idx|row ?(names?)?|#|no|nr|(.* )?key"
    rf"|(row|case|obs|observation|record|sample|serial|subject|patient)( ?{_NUMBER})?"
)
_CODE = re.compile(
    rf"(.* )?(id|uuid|guid|ssn|mrn|iban)|id .*|{_PERSON} ?(id|{_NUMBER})"
    rf"|(.* )?(account|card|passport|licen[cs]e|security|insurance|nhs|record) {_NUMBER}"
)
_PHONE = re.compile(rf"(.* )?((tele|cell)?phone|mobile|tel|fax)( {_NUMBER})?")
_NAME = re.compile(
    rf"(.* )?({_PERSON}( s)?|first|last|full|given|middle|maiden|fore|sur|nick) ?names?( .*)?"
    rf"|names?( of (the )?{_PERSON})?|[fl]name|family name|initials|(.* )?login"
    r"|(pr[eé])?nom|nombre|nome|apellidos?|(vor|nach)name|naam|姓名|氏名|이름"
)
_ROLE = re.compile(rf"(.* )?{_PERSON}|.* by|.* to")
_CONTACT = r"\S+@\S+\.\w+|(\+\d{1,3}[ .-]?)?\(?\d{2,4}\)?[ .-]\d{2,4}[ .-]\d{4}|\+\d[\d ]{8,}"
_TITLED = r"(Dr|Mr|Mrs|Ms|Miss|Prof)\.? \w.*"
_FULL_NAME = r"[^\W\da-z][^\d ]*( \D+)? [^\W\da-z][^\d ]*"
# Maths or art; a father's trade; a drug; front or rear drive.
_MAY_BE_A_KIND = r"subject|parent|mother|father|child|agent|owner|driver|provider| (by|to)$| of "
_THING_NAME = (
    r"(species|product|item|brand|model|company|firm|store|shop|site|school|hospital|team|city|town"
    r"|county|state|country|region|district|area|station|place|course|drug|group|common|plant) name"
)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(
        re.findall(r"[^\W_]+|#", re.sub(r"\(\d+\)$|(?<=\w\w\w)[._]?\d$", "", spaced).lower())
    )


@lru_cache(maxsize=20_000)
def may_identify(name: str) -> bool:
    """Whether a column of numbers needs the full test."""
    return any(pattern.fullmatch(_words(name)) for pattern in (_COUNTER, _CODE, _PHONE))


def is_identifier(name: str, present: pd.Series) -> bool:
    """`present` has no gaps. Years and doses are distinct whole numbers too, so names decide."""
    words = _words(name)
    if present.dtype.kind in "fiu":
        counts = _COUNTER.fullmatch(words) and present.is_unique
        dials = _PHONE.fullmatch(words) and present.min() > 1e6
        long = present.dtype.kind != "f" and present.min() > 2**53
        return bool(
            (_CODE.fullmatch(words) or counts or dials or long) and (present % 1 == 0).all()
        )
    labels = [str(label)[:200] for label in present.unique()[:500].tolist()]

    def share(pattern: str) -> float:
        return sum(bool(re.fullmatch(pattern, label)) for label in labels) / len(labels)

    if share(f"{_CONTACT}|{_TITLED}") > 0.3 or _NAME.fullmatch(words):
        return True
    # Kinds share a word, as Debit Card and Credit Card do; people seldom all do.
    commonest = Counter(word for label in labels for word in set(label.split())).most_common(1)
    full_names = share(_FULL_NAME) > 0.7 and commonest[0][1] < max(len(labels) * 0.6, 2)
    if re.fullmatch(".* names?", words) and not re.search(_THING_NAME, words):
        return full_names
    if _ROLE.fullmatch(words):  # "student" may be yes or no
        surnames = len(labels) > 3 and share(r"[^\W\da-z][^\W\dA-Z]{1,}\D*") > 0.7
        kind = re.search(_MAY_BE_A_KIND, words)
        return full_names or share(r"\D*\d+") > 0.7 or (surnames and not kind)
    if _CODE.fullmatch(words) or _PHONE.fullmatch(words) or words.endswith("address"):
        personal = re.match(rf"{_PERSON} |id$", words)  # but a league's id may be "east" or "west"
        return bool(personal) or share(r".*\d.*") > 0.5
    return False
