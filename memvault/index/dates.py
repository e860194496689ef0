"""Dates that a query mentions, as patterns for the day on which a memory was created."""

import re
import time
from collections.abc import Iterator

_MONTHS = "january february march april may june july august september october november december".split()
_DAY = 86_400
_DAYS_AGO = {
    "yesterday": range(1, 2),
    "昨天": range(1, 2),
    "前天": range(2, 3),
    "this week": range(7),
    "本周": range(7),
    "这周": range(7),
    "last week": range(1, 14),
    "上周": range(1, 14),
}
_NUMERIC = r"(?<![\da-z.-])(?P<year>20\d\d)[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!\d)"
_CHINESE = r"(?:(?P<year>20\d\d) ?年 ?)?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?"
_ENGLISH = (
    r"\b(?:(?P<lead>in|during|since|of) |(?P<early>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{'|'.join(_MONTHS)}|{'|'.join(month[:3] for month in _MONTHS)})\b"
    r"(?: (?P<day>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>20\d\d)\b)?"
)


def periods(text: str) -> list[tuple[str, ...]]:
    """For each period mentioned, globs such as "2027-03-??". A day gives its month too, as people misremember days."""
    text = text.lower()
    found = [
        tuple(time.strftime("%Y-%m-%d", time.gmtime(time.time() - ago * _DAY)) for ago in days)
        for phrase, days in _DAYS_AGO.items()
        if phrase in text
    ]
    for year, month, day in _dates(text):
        prefix = f"{year or '????'}-{month:02}"
        found.append((f"{prefix}-??",))
        if day:
            found.append((f"{prefix}-{day:02}",))
    if not found and "20" in text:
        found = [(f"{year}-??-??",) for year in re.findall(r"(?:\bin |\bduring |(?=\d{4}年))(20\d\d)(?!\d)", text)]
    return list(dict.fromkeys(found))[:4]


def _dates(text: str) -> Iterator[tuple[str | None, int, int]]:
    """Each pattern is compiled only for text that might match it."""
    for pattern, cue in ((_NUMERIC, "20"), (_CHINESE, "月")):
        for match in re.finditer(pattern, text) if cue in text else ():
            yield match["year"], int(match["month"]), int(match["day"] or 0)
    if any(word in _MONTHS or any(word == month[:3] for month in _MONTHS) for word in re.findall("[a-z]+", text)):
        for match in re.finditer(_ENGLISH, text):
            day = match["day"] or match["early"]
            if day or match["year"] or match["lead"]:  # "may" and "march" alone are verbs
                month = [name[:3] for name in _MONTHS].index(match["month"][:3]) + 1
                yield match["year"], month, int(day or 0)
