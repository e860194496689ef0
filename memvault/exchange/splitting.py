"""Split an instruction file into memories that each make sense alone.

A rule is a bullet or a paragraph. Steps, tables, code and lists of fragments stay whole, with the sentence that
introduces them. Each piece keeps its heading, because "Never" above a list reverses what its bullets say.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from memvault.exchange.blocks import Block, blocks
from memvault.memory.codec import TITLE_WIDTH
from memvault.memory.record import Memory
from memvault.text import count_tokens, has_cjk, one_line

_SHORT_LIST_TOKENS = 100
_STATEMENT_TOKENS = 5
_BOILERPLATE = re.compile(r"(?i)this file provides guidance to .{0,120}|[\W_]*")
_ONLY_IMPORTS = re.compile(
    r"(?i)(?:(?:also )?(?:see|read)(?: also)?|详见|参见|参考)?[:：]? ?(?:@[a-z0-9_./~-]+(?:[\s,.，。]|and )*+)++"
    r"(?:for (?:more|details|more (?:details|info|information))\.?)?"
)
_NAMES_THE_FILE = re.compile(r"(?i)(claude|agents|(project |auto )?memory)(\.local)?(\.md| index)?")
_LEADS_IN = re.compile(r"[:：][*_]*$|^\*\*[^*.。\n]{1,60}\*\*$")
_REFERS_BACK = re.compile(
    r"(?i)(this (is|means|keeps|way)|(it|that|these|they|otherwise|however|but|then|or)\b|这样|它|否则|但)"
)
_OUTLINE_LABEL = re.compile(r"([^\n.。]{1,50})\n+(?=[-*+] )")
_CHECKBOX = re.compile(r"\[([ xX])\]\s+")
_PITFALL = re.compile(r"(?i)gotcha|pitfall|caveat|known (issue|problem)|troubleshoot|坑|已知问题")
_RULE = re.compile(
    r"(?i)\b(always|never|must|should|do not|don['’]t|prefer|avoid|use|only|conventions?|rules|decisions)\b"
    r"|必须|不要|不得|禁止|优先|使用|一律|统一|规范|约定"
)


class _Piece(NamedTuple):
    text: str
    lead_ins: tuple[str, ...] = ()  # the words above each list that it was taken from


def split_instructions(text: str, *, personal: bool) -> list[Memory]:
    """The drafts in Markdown that has no front matter. One person's rules are preferences; a team's are decisions."""
    parsed = list(blocks(text.replace("\xa0", " ")))  # as pasted from a web page
    titles = {block.headings[0] for block in parsed if block.headings and block.headings[0][0] == 1}
    drafts = []
    for headings, section in groupby(parsed, key=lambda block: block.headings):
        has_document_title = len(headings) > 1 and titles == {headings[0]}
        names = [words for _, words in headings[has_document_title:][-2:] if not _NAMES_THE_FILE.fullmatch(words)]
        for piece in _pieces(list(section)):
            plain = (re.sub(r"^[\d.]+\s+|\*\*|[:：][*_]*$", "", one_line(name)) for name in (*names, *piece.lead_ins))
            drafts.append(_draft(piece.text, " / ".join(filter(None, plain)), personal))
    return drafts


def _pieces(section: Sequence[Block]) -> list[_Piece]:
    pieces: list[_Piece] = []
    lead_in = ""
    previous = ""
    for block in section:
        if _says_nothing(block):
            lead_in = lead_in if block.kind == "heading" else ""
            continue
        if block.kind == "paragraph" and _LEADS_IN.search(block.text):
            lead_in = _join(lead_in, block.text)
            continue
        if _is_list_of_statements(block, lead_in):
            pieces += [piece for item in block.items for piece in _item_pieces(item, lead_in)]
        elif pieces and not lead_in and _belongs_to_previous(block, previous):
            pieces[-1] = pieces[-1]._replace(text=_join(pieces[-1].text, block.text))
        else:
            pieces.append(_Piece(_join(lead_in, block.text)))
        lead_in, previous = "", block.kind
    return [*pieces, _Piece(lead_in)] if lead_in else pieces


def _item_pieces(item: Block, lead_in: str) -> list[_Piece]:
    """An item of an outline is a section in all but name, and a long one is split like one."""
    label = _OUTLINE_LABEL.match(item.text)
    if not label or count_tokens(item.text) <= _SHORT_LIST_TOKENS:
        return [] if _says_nothing(item) else [_Piece(item.text, (lead_in,))]
    inner = _pieces(list(blocks(item.text[label.end() :])))
    return [piece._replace(lead_ins=(lead_in, label[1], *piece.lead_ins)) for piece in inner]


def _says_nothing(block: Block) -> bool:
    """Boilerplate, bare imports and empty sections. Some people write a whole rule as a heading, though."""
    if block.kind == "heading":
        return len(block.text.split()) < 4 and not (has_cjk(block.text) and len(block.text) >= 8)
    return any(pattern.fullmatch(one_line(block.text)) for pattern in (_BOILERPLATE, _ONLY_IMPORTS))


def _is_list_of_statements(block: Block, lead_in: str) -> bool:
    if any(_CHECKBOX.match(item.text) for item in block.items):
        return True
    is_short = count_tokens(block.text) <= _SHORT_LIST_TOKENS
    if block.kind == "ordered_list":  # steps, unless the numbers only label topics
        return not is_short and not lead_in and all(_OUTLINE_LABEL.match(item.text) for item in block.items)
    if block.kind != "bullet_list" or (lead_in and is_short):
        return False
    fragments = [item for item in block.items if item.text[0] == "`" or count_tokens(item.text) < _STATEMENT_TOKENS]
    return len(fragments) * 2 <= len(block.items)


def _belongs_to_previous(block: Block, previous: str) -> bool:
    if block.kind == "paragraph":
        return bool(_REFERS_BACK.match(block.text))
    return block.kind in ("fence", "code_block") or (previous == "paragraph" and block.kind != "heading")


def _join(first: str, second: str) -> str:
    return f"{first}\n\n{second}" if first else second


def _draft(piece: str, context: str, personal: bool) -> Memory:
    if box := _CHECKBOX.match(piece):
        draft = Memory(type="todo", status="active" if box[1] == " " else "done")
        piece = piece[box.end() :]
    elif _PITFALL.search(context):
        draft = Memory(type="gotcha")
    elif _RULE.search(f"{context} {piece.partition('```')[0]}"):
        draft = Memory(type="preference" if personal else "decision")
    else:
        draft = Memory(type="fact")
    if context and re.match(r"\s|[-*+] |\d+[.)] |```|~~~|[|><#]", piece):
        return draft._replace(title=one_line(context, TITLE_WIDTH), body=piece)
    return (
        draft._replace(body=f"{context}: {piece}", source={"section": context})
        if context
        else draft._replace(body=piece)
    )
