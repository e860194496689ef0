"""Dates as people type them."""

import re
from datetime import UTC, datetime, timedelta

from memvault.errors import InvalidInputError
from memvault.text.clock import now

_YEAR_FIRST = r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})日?(?:[T\s]+(\d{1,2})(:.*))?"
_YEAR_LAST = r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})"
_SPELLED = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y%m%d")
_DAYS = {"mi": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7, "mo": 30, "y": 365}
_LATEST = 253_402_300_799  # the end of the year 9999
_SPAN = r"(\d{1,4})[ .]?(m|min(?:ute)?s?|h|h(?:ou)?rs?|d|days?|w|weeks?|mo|months?|y|y(?:ea)?rs?)([ .]ago)?"


def read_date(text: str) -> str:
    """A date as YYYY-MM-DD, or a time in UTC. A time without a zone is taken as UTC."""
    text = text.strip()
    try:
        if len(text) == 20 and text[4::3] == "--T::Z":  # as memvault writes a time
            datetime.fromisoformat(text)  # refuses a day that doesn't exist
            return text
        if match := re.fullmatch(_YEAR_FIRST, text):
            year, month, day, hour, rest = match.groups()
            if hour is None:
                return _day(year, month, day)
            clock = f"{int(hour):02}{rest.replace('UTC', 'Z').replace(' ', '')}"
            moment = datetime.fromisoformat(f"{_day(year, month, day)}T{clock}")
            return now(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        if match := re.fullmatch(_YEAR_LAST, text):
            first, second, year = match.groups()
            if first != second and max(int(first), int(second)) <= 12:
                raise InvalidInputError(f"{text!r} could be day first or month first: write it as YYYY-MM-DD")
            return _day(year, *sorted((first, second), key=int))
        return _spelled(text)
    except (ValueError, OverflowError, OSError):
        raise InvalidInputError(f"{text[:40]!r} is not a date: write it as YYYY-MM-DD") from None


def read_moment(text: str, *, ahead: bool = False) -> str:
    """A date, "today", "yesterday", or a span such as "30d" or "2 weeks ago", counted back unless `ahead`."""
    word = text.strip().lower()
    today = datetime.now(UTC)
    if (days := {"yesterday": -1, "today": 0, "tomorrow": 1}.get(word)) is not None:
        return (today + timedelta(days=days)).date().isoformat()
    if match := re.fullmatch(_SPAN, word):
        count, unit, ago = match.groups()
        if unit == "m":
            raise InvalidInputError(f"{text!r} could be minutes or months: write {count}min or {count}mo")
        seconds = int(count) * _DAYS[unit[:2] if unit[0] == "m" else unit[0]] * 86400
        return now(min(max(0, today.timestamp() + (seconds if ahead and not ago else -seconds)), _LATEST))
    return read_date(text)


def _day(year: str, month: str, day: str) -> str:
    return datetime(int(year), int(month), int(day)).date().isoformat()


def _spelled(text: str) -> str:
    plain = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|[,.-]", " ", text).split())
    for form in _SPELLED:
        try:
            return datetime.strptime(plain, form).date().isoformat()
        except ValueError:
            continue
    raise ValueError(text)
