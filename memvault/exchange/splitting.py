"""Split an instruction file into memories that each make sense alone.

"Never" above a list reverses what its bullets say, so each piece opens with its context: the title, headings and
lead-ins that govern it. Where it is not plain how far a sentence reaches, the section stays whole.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.text import count_tokens, has_cjk, one_line
from memvault.text.blocks import CODE, Headings, MarkdownBlock, blocks
from memvault.text.sentences import sentences

_SEPARATOR = " / "  # between the parts of a context
_DEEPEST = 12  # parts of a context, below which an outline isn't split further

# Sizes in tokens.
_STATEMENT = 5  # a bullet that is shorter is a fragment
_LEAD_IN = 40  # the longest that is repeated with each piece
_SHORT_LIST = 100
_SHORT_SECTION = 250

_BOILERPLATE = re.compile(r"(?i)this file provides guidance (to|for) .{0,100} this (repository|repo|project)\.?|[\W_]*")
_ONLY_IMPORTS = re.compile(
    r"(?i)(?:(?:also )?(?:see|read)(?: also)?|详见|参见|参考)?[:：]? ?(?:@[a-z0-9_./~-]+(?:[\s,.，。]|and )*+)++"
    r"(?:for (?:more|details|more (?:details|info|information))\.?)?"
)
_NAMES_THE_FILE = re.compile(
    r"(?i)(?:(?:claude(?: code)?|agents?|gemini|cursor|(?:github )?copilot|project|repository|auto|memory|index"
    r"|instructions|guidelines|notes|local|md)\b[\W_]*)++"
)
_LABEL = re.compile(r"(?:[^\w\s*]+ ?)?\*\*[^*.。\n]{1,80}\*\*[:：]?")
_POINTS_AHEAD = re.compile(
    r"(?i)[:：][*_]*$|\b(following|follows|below|these|here are|in this (section|list|file))\b"
    r"|以下|如下|下列|下面|这些|本节"
)
_ONLY_URGES = re.compile(r"(?i)\W*(please |always )?(follow|read|adhere to) (these|the following)\b")
_REFERS_BACK = re.compile(
    r"(?i)\W*(this (is|means|keeps|way)|(it|that|these|they|otherwise|however|but|then|or|except\w*|unless|instead)\b"
    r"|这样|它|否则|但|除非|例外)"
)
_REFERS_TO_ALL = re.compile(r"(?i).{0,60}(\babove\b|以上|上述)")
_OUTLINE_LABEL = re.compile(r"([^\n.。]{1,50})\n+(?=[-*+] )")
_CHECKBOX = re.compile(r"\[([ xX])\]\s+")
_OPEN_WORK = re.compile(
    r"(?i)\W*((open|current|pending|remaining) )?(to[- ]?dos?|tasks|backlog|roadmap|plan|next steps"
    r"|待办\w*|计划)( list)?\W*"
)
_PITFALL = re.compile(r"(?i)gotcha|pitfall|caveat|known (issue|problem)|troubleshoot|坑|已知问题")
_RULE = re.compile(
    r"(?i)\b(always|never|must|should|do not|don['’]t|prefer|avoid|use|only|conventions?|rules|decisions|forbidden)\b"
    r"|必须|不要|不得|禁止|优先|使用|一律|统一|规范|约定|\[[ x]\] "
)

Context = tuple[str, ...]


class _Piece(NamedTuple):
    text: str
    context: Context
    is_task: bool = False


def split_instructions(text: str, *, personal: bool, subject: str = "") -> list[Memory]:
    """The drafts in Markdown that has no front matter. One person's rules are preferences; a team's are decisions.

    `subject` says what the file is about, and stands in for a title that it lacks.
    """
    parsed = [block for block in blocks(text.replace("\xa0", " ")) if not _says_nothing(block)]  # \xa0: pasted text
    has_title = any(block.headings and block.headings[0][0] == 1 for block in parsed)
    announced: dict[Headings, Context] = {}
    drafts = []
    for headings, run in groupby(parsed, key=lambda block: block.headings):
        section = list(run)
        context = [subject] if subject and not has_title else []
        for depth, (_, words) in enumerate(headings):
            context += (*announced.get(headings[:depth], ()), *([] if _NAMES_THE_FILE.fullmatch(words) else [words]))
        announced[headings] = _announcement(section)
        drafts += [_draft(piece, personal) for piece in _section_pieces(section, tuple(context))]
    return drafts


def with_less_context(draft: Memory) -> list[Memory]:
    """A piece as it reads without the outer parts of its context, by which it is known after a title has changed."""
    section = str(draft.source.get("section", ""))
    if not section:
        return [draft._replace(title=title) for title in _endings(draft.title)] if not draft.id else []
    text = draft.body.removeprefix(f"{section}: ")
    bodies = [*(f"{context}: {text}" for context in _endings(section)), text]
    return [draft._replace(title="", body=body) for body in bodies]


def _endings(context: str) -> list[str]:
    return [context.split(_SEPARATOR, cuts)[-1] for cuts in range(1, context.count(_SEPARATOR) + 1)]


def _announcement(before: Sequence[MarkdownBlock]) -> Context:
    """What the closing paragraphs say about the parts after them, as "All of these are forbidden" does."""
    closing: list[str] = []
    for block in reversed(before):
        if block.kind not in ("paragraph", "blockquote") or (closing and count_tokens(block.text) > _LEAD_IN):
            break
        closing[:0] = (
            said for said in sentences(block.text) if _POINTS_AHEAD.search(said) and not _ONLY_URGES.match(said)
        )
    is_afterword = any(block.items for block in before) and not before[-1].text.rstrip("*_").endswith((":", "："))
    return (
        () if is_afterword else tuple(sentence for sentence in closing[-2:] if count_tokens(sentence) <= 2 * _LEAD_IN)
    )


def _section_pieces(section: Sequence[MarkdownBlock], context: Context) -> Iterator[_Piece]:
    """The pieces under one heading. A line in bold counts as a subheading, unless code or another follows it."""
    starts = [
        place
        for place, block in enumerate(section[:-1])
        if _is_label(block) and section[place + 1].kind not in CODE and not (place and _is_label(section[place - 1]))
    ]
    if any(_is_label(section[place + 1]) for place in starts):
        starts = []
    preamble = section[: starts[0]] if starts else section
    yield from _pieces(preamble, context)
    announced = (*context, *_announcement(preamble))
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        yield from _pieces(section[start + 1 : end], (*announced, section[start].text))


def _pieces(part: Sequence[MarkdownBlock], context: Context) -> Iterator[_Piece]:
    """The pieces of blocks that have no heading among them. A short mix of prose and lists stays whole."""
    units = _units(part)
    is_entwined = any(block.items or _is_label(block) or _POINTS_AHEAD.search(_prose(block)) for block in part)
    if len(units) > 1 and is_entwined and count_tokens(_text(part)) <= _SHORT_SECTION:
        units = [list(part)]
    governing: Context = ()
    for unit in units:
        yield from _unit_pieces(unit, (*context, *governing))
        if _is_label(unit[0]) and len(unit) == 1:
            governing = (unit[0].text,)
        elif len(unit) == 1:
            governing = _announcement(unit) or governing


def _units(part: Sequence[MarkdownBlock]) -> list[list[MarkdownBlock]]:
    """Each paragraph with the lists, code and tables under it, and with the paragraphs that only go on from it."""
    units: list[list[MarkdownBlock]] = []
    for place, block in enumerate(part):
        last = part[place - 1]
        introduces_example = _is_label(block) and any(after.kind in CODE for after in part[place + 1 : place + 2])
        goes_on = (
            block.kind not in ("paragraph", "heading")
            or _REFERS_BACK.match(block.text)
            or _REFERS_TO_ALL.match(block.text)
            or introduces_example
            or (last.items and place == len(part) - 1)
        )
        if units and goes_on:
            units[-1].append(block)
        else:
            units.append([block])
    return units


def _unit_pieces(unit: Sequence[MarkdownBlock], context: Context) -> Iterator[_Piece]:
    """Only a list, with at most a short paragraph above it, is taken apart."""
    *above, last = unit
    lead_in = _text(above)
    inner = (*context, lead_in) if lead_in else context
    if not last.items or any(block.kind != "paragraph" for block in above) or count_tokens(lead_in) > _LEAD_IN:
        yield _Piece(_text(unit), context)
    elif _is_open_work(last, inner):
        yield from (_Piece(item.text, inner, is_task=True) for item in last.items)
    elif _is_list_of_statements(last, lead_in):
        for item in _with_sequels(last.items):
            yield from _item_pieces(item, inner)
    else:
        yield _Piece(_text(unit), context)


def _with_sequels(items: Sequence[MarkdownBlock]) -> list[MarkdownBlock]:
    """A list's items, each with those after it that only go on from it, such as its exception."""
    runs: list[list[MarkdownBlock]] = []
    for item in items:
        if not runs or not _REFERS_BACK.match(item.text):
            runs.append([])
        runs[-1].append(item)
    return [run[0]._replace(text=_text(run)) for run in runs]


def _item_pieces(item: MarkdownBlock, context: Context) -> Iterator[_Piece]:
    """A list item as one piece or, if it is long and has a label above a list of its own, split like a section."""
    label = _OUTLINE_LABEL.match(item.text)
    if label and count_tokens(item.text) > _SHORT_LIST and len(context) < _DEEPEST:
        yield from _pieces(list(blocks(item.text[label.end() :])), (*context, label[1]))
    elif not _says_nothing(item):
        yield _Piece(item.text, context)


def _says_nothing(block: MarkdownBlock) -> bool:
    """Boilerplate, bare imports and empty sections. Some people write a whole rule as a heading, though."""
    if block.kind == "heading":
        return len(block.text.split()) < 4 and not (has_cjk(block.text) and len(block.text) >= 8)
    return any(pattern.fullmatch(one_line(block.text)) for pattern in (_BOILERPLATE, _ONLY_IMPORTS))


def _is_open_work(block: MarkdownBlock, context: Context) -> bool:
    """Boxes are to-dos where they are called so, or where some are ticked. Others are a standing checklist."""
    boxes = {box[1].lower() for item in block.items if (box := _CHECKBOX.match(item.text))}
    return len(boxes) > 1 or bool(boxes and any(map(_OPEN_WORK.fullmatch, context)))


def _is_list_of_statements(block: MarkdownBlock, lead_in: str) -> bool:
    """Whether each item makes sense without the others."""
    # A line at the margin, or an item that ends in a colon, may govern the items after it.
    has_inner_lead_in = re.search(r"\n(?![-*+] |\d+[.)] )\S", block.text) or any(
        _LABEL.fullmatch(item.text) or item.text.rstrip("*_").endswith((":", "：")) for item in block.items
    )
    if has_inner_lead_in or any(_CHECKBOX.match(item.text) or _REFERS_TO_ALL.match(item.text) for item in block.items):
        return False
    is_short = count_tokens(block.text) <= _SHORT_LIST
    if block.kind == "ordered_list":  # steps, unless the numbers only label topics
        return not is_short and not lead_in and all(_OUTLINE_LABEL.match(item.text) for item in block.items)
    fragments = [item for item in block.items if item.text[0] == "`" or count_tokens(item.text) < _STATEMENT]
    return not (lead_in and is_short) and len(fragments) * 2 <= len(block.items)


def _is_label(block: MarkdownBlock) -> bool:
    return block.kind == "paragraph" and bool(_LABEL.fullmatch(block.text))


def _prose(block: MarkdownBlock) -> str:
    return block.text if block.kind == "paragraph" else ""


def _text(part: Sequence[MarkdownBlock]) -> str:
    return "\n\n".join(block.text for block in part)


def _draft(piece: _Piece, personal: bool) -> Memory:
    """A piece as a memory. Its context leads its body, or is its title where the body starts with a list or code."""
    plain = (re.sub(r"^[\d.]+\s+|^> |\*\*|[:：.。][*_]*$", "", one_line(name)) for name in piece.context)
    context, text = _SEPARATOR.join(filter(None, plain)), piece.text
    if piece.is_task:
        box = _CHECKBOX.match(text)
        draft = Memory(type="todo", status="done" if box and box[1] != " " else "active")
        text = text[box.end() :] if box else text
    elif _PITFALL.search(context):
        draft = Memory(type="gotcha")
    elif _RULE.search(f"{context} {text.partition('```')[0]}"):
        draft = Memory(type="preference" if personal else "decision")
    else:
        draft = Memory(type="fact")
    if not context:
        return draft._replace(body=text)
    if re.match(r"\s|[-*+] |\d+[.)] |```|~~~|[|><#]", text):
        return draft._replace(title=one_line(context, codec.MAX_TITLE), body=text)
    title = one_line(f"{context}: {codec.title_from(text)}", codec.MAX_TITLE)
    return draft._replace(title=title, body=f"{context}: {text}", source={"section": context})
