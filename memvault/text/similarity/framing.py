"""Wording that frames a statement and says nothing of its subject, such as "we decided to" or a reason."""

from functools import lru_cache

from memvault.text.similarity.tokeniser import CLAUSE_END, Words, rephrased, words

_BECAUSE = "becaus"  # as a stem
_FRAMES = (
    (
        ("from now on", "from here on", "going forward", "future", "by default, when"),
        r"(?i)\b(?:from now on|from here on|going forward|in (?:the )?future|by default, when it applies:)[ ,]*",
        "",
    ),
    (("decided", "agreed", "chose"), r"(?i)\b(?:ha(?:ve|s) )?(?:decided|agreed|chose|chosen) (?:to|on|that)\b", ""),
    # What capture puts around a command, its error and its remedy.
    (
        ("sometimes fails", "a hook of", "can refuse with", "what worked:"),
        r"\b(?:A command )?sometimes fails with\b|\bA hook of\b|\bchecks the files, and can refuse with\b"
        r"|\bWhat worked:",
        "",
    ),
    (
        "从從后後定：",
        r"(?:[从從](?:现在|現在|今天?)(?:起|开始|開始|以[后後])|今[后後]|^以[后後]|(?<=[，,们們])以[后後]"
        r"|[决決]定(?=[使采採改不]?用))[，,]?|(?:默认|預設)做法："
        r"|(?:有时|有時|的钩子可能|的 hook 可能)(?:报错|報錯)：|解[决決][办辦]法：",
        "",
    ),
)


@lru_cache(maxsize=2**18)  # all the texts and titles of a large vault, which lint compares in no order
def claim(text: str) -> Words:
    """A text's words without its frame, and without a closing reason, which may be far longer than the claim."""
    said = words(unframed(text))
    if _BECAUSE in said[1:] and CLAUSE_END not in said[(reason := said.index(_BECAUSE, 1)) : -1]:
        said = said[:reason]
    while said and said[-1] == CLAUSE_END:
        said = said[:-1]
    return said


def unframed(text: str) -> str:
    """The text without the wording that unrelated statements share by their form alone."""
    return rephrased(text, _FRAMES)
