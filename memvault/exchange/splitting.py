"""Split an instruction file into memories that each make sense alone.

A rule is a bullet or a paragraph. Steps, tables, code and lists of fragments stay whole, with the sentence that
introduces them. Each piece keeps its heading, because "Never" above a list reverses what its bullets say.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from memvault.claude.blocks import Block, blocks
from memvault.memory.record import Memory
from memvault.text import count_tokens, has_cjk, one_line

_SHORT_LIST_TOKENS = 100
_STATEMENT_TOKENS = 5
_BOILERPLATE = re.compile(r"(?i)this file provides guidance to .{0,120}|(?:see:? )?(?:@[\w./~-]+[\s,.]*+)++|[\W_]*")
_NAMES_THE_FILE = re.compile(r"(?i)(claude|agents|(project |auto )?memory)(\.local)?(\.md| index)?")
_LEADS_IN = re.compile(r"[:：][*_]*$|^\*\*[^*.。\n]{1,60}\*\*$")
_REFERS_BACK = re.compile(
    r"(?i)(this (is|means|keeps|way)|(it|that|these|they|otherwise|however|but|then|or)\b|这样|它|否则|但)"
)
_CHECKBOX = re.compile(r"\[([ xX])\]\s+")
_PITFALL = re.compile(r"(?i)gotcha|pitfall|caveat|known (issue|problem)|troubleshoot|坑|已知问题")
_RULE = re.compile(
    r"(?i)\b(always|never|must|should|do not|don['’]t|prefer|avoid|use|only|conventions?|rules|decisions)\b"
    r"|必须|不要|不得|禁止|优先|使用|一律|统一|规范|约定"
)


def split_instructions(text: str, *, personal: bool) -> list[Memory]:
    """The drafts in Markdown that has no front matter. One person's rules are preferences; a team's are decisions."""
    parsed = list(blocks(text))
    titles = {block.headings[0] for block in parsed if block.headings and block.headings[0][0] == 1}
    drafts = []
    for headings, section in groupby(parsed, key=lambda block: block.headings):
        has_document_title = len(headings) > 1 and titles == {headings[0]}
        names = [re.sub(r"^[\d.]+\s+|[*]|[:：]$", "", words) for _, words in headings[has_document_title:]]
        context = one_line(" / ".join(name for name in names[-2:] if name and not _NAMES_THE_FILE.fullmatch(name)), 70)
        drafts += [_draft(piece, context, personal) for piece in _pieces(list(section))]
    return drafts


def _pieces(section: Sequence[Block]) -> list[str]:
    pieces: list[str] = []
    lead_in = ""
    previous = ""
    for block in section:
        if _says_nothing(block):
            lead_in = ""
            continue
        if block.kind == "paragraph" and _LEADS_IN.search(block.text):
            lead_in = _join(lead_in, block.text)
            continue
        if _is_list_of_statements(block, lead_in):
            pieces += _bullets(block, lead_in)
        elif pieces and not lead_in and _belongs_to_previous(block, previous):
            pieces[-1] = _join(pieces[-1], block.text)
        else:
            pieces.append(_join(lead_in, block.text))
        lead_in, previous = "", block.kind
    return [*pieces, lead_in] if lead_in else pieces


def _says_nothing(block: Block) -> bool:
    """Boilerplate, bare imports and empty sections. Some people write a whole rule as a heading, though."""
    if block.kind == "heading":
        return len(block.text.split()) < 4 and not (has_cjk(block.text) and len(block.text) >= 8)
    return bool(_BOILERPLATE.fullmatch(one_line(block.text)))


def _is_list_of_statements(block: Block, lead_in: str) -> bool:
    if any(_CHECKBOX.match(item.text) for item in block.items):
        return True
    if block.kind != "bullet_list" or (lead_in and count_tokens(block.text) <= _SHORT_LIST_TOKENS):
        return False
    fragments = [item for item in block.items if item.text[0] == "`" or count_tokens(item.text) < _STATEMENT_TOKENS]
    return len(fragments) * 2 <= len(block.items)


def _bullets(block: Block, lead_in: str) -> Iterator[str]:
    for item in block.items:
        if not _says_nothing(item):
            box = _CHECKBOX.match(item.text)
            words = item.text[box.end() :] if box else item.text
            yield (box[0] if box else "") + f"{lead_in} {words}".lstrip()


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
        return draft._replace(title=context, body=piece)
    return draft._replace(body=f"{context}: {piece}" if context else piece)
