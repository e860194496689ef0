"""Wording that frames a statement and says nothing of its subject, such as "we decided to"."""

import re
from functools import lru_cache

_LEAD_INS = (
    r"(?i)\b(?:from now on|from here on|going forward|in (?:the )?future|by default, when it applies:)[ ,]*"
    r"|\b(?:ha(?:ve|s) )?(?:decided|agreed|chose|chosen) (?:to|on|that)\b"
    r"|(?:[从從](?:现在|現在|今天?)(?:起|开始|開始|以[后後])|今[后後]|^以[后後]|(?<=[，,们們])以[后後]|[决決]定(?=[使采採改不]?用))[，,]?"
    r"|(?:默认|預設)做法："
)
# What capture puts around a command, its error and its remedy.
_REPORTS = (
    r"\b(?:A command )?sometimes fails with\b|\bA hook of\b|\bchecks the files, and can refuse with\b|\bWhat worked:"
    r"|(?:有时|有時|的钩子可能|的 hook 可能)(?:报错|報錯)：|解[决決][办辦]法："
)


def without_lead_ins(text: str) -> str:
    """The statement without the words that only say that it was decided, or holds from now on."""
    return re.sub(_LEAD_INS, "", text)


@lru_cache(maxsize=32_768)
def unframed(text: str) -> str:
    """The words of a statement that unrelated ones don't share by their form alone."""
    return re.sub(_REPORTS, "", without_lead_ins(text))
