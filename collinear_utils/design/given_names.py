"""People's names, known by their labels whatever the column is called."""

import re
import unicodedata

import pandas as pd

# Common given names, less those that are as often a place, a month, a brand or a plain word.
_NAMES = """
aaron abdul adam adrian ahmad ahmed aisha alan alejandro alessandro alex alexander alexandra ali
alice alicia alison amanda amelia amir amit amy ana anders andre andrea andreas andrew andy angela
anil anita anja ann anna anne anthony antoine antonio arjun arthur ashley ayse barbara beatriz ben
benjamin beth betty bob brandon brenda brian bruce bruno camille carl carla carlos carmen carol
caroline catherine charles charlie chiara chloe chris christina christine christopher claire clara
claudia craig cynthia dan daniel daniela dave david deborah deepak dennis diana diane diego dmitri
donald donna dorothy ed eduardo edward elena elizabeth ella ellen emily emma eric erik erin ethan
eva fatima felix fernando fiona francesca francesco francois fred gabriel gary george giovanni
giulia giuseppe greg gregory hannah hans harry hassan heather helen henry hiroshi hugo ian ibrahim
ines ingrid irene isabel isabella isabelle ivan jack jacob jacques james jane janet jason javier
jean jeff jeffrey jennifer jenny jeremy jessica jill jim joan joanna joao joe johan john jonas
jonathan jorge jose joseph josh joshua juan judith julia julie julien jurgen justin karen karl kate
katherine kathleen katie keith kelly ken kenji kenneth kevin kimberly klaus kyle larry lars laura
lauren lea leila lena leo liam linda lisa liz louis louise luc luca lucas lucia lucy luis luke
manuel marc marco margaret maria marie mario mark marta martha martin mary matt matteo matthew
megan mehmet mei melissa mia michael michel michelle miguel mike mohamed mohammad mohammed monica
muhammad nadia nancy natalia natalie nathalie nathan neil nicholas nick nicolas nicole nina noah
olga oliver olivia omar oscar pablo pamela patricia patrick paul paula pedro pete peter philip
philippe pierre piotr pooja priya rachel rafael rahul raj ravi raymond rebecca ricardo richard rob
robert roberto roger ronald ruth ryan sabine sally sam samantha samuel sandra sanjay sara sarah
scott sean sebastian sergei sharon silvia simon sophia sophie stefan stephanie stephen steve steven
sue susan sven tanya teresa thomas tim timothy tina tom tony tyler ursula vincent walter wei wendy
william wolfgang yuki yusuf zoe
"""
_GIVEN = frozenset(_NAMES.split())


def _has_given_name(label: str) -> bool:
    """First, as in "Ann Lee", or after a comma, as in "Lee, Ann"; but not in "St John"."""
    plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    words = re.findall("[a-z]+", plain.rpartition(",")[2])
    return 0 < len(words) <= 4 and words[0] in _GIVEN


def are_people(present: pd.Series) -> bool:
    """No list has every name, so a third of the labels are enough, if they are two or more."""
    labels = present.unique()[:500].tolist()
    found = sum(_has_given_name(str(label)) for label in labels)
    return found >= max(2, len(labels) / 3)
