"""How a served file differs from the published one, leaving aside what hosts do to any site."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from ..document import Record
from ..site.visible import Visible, read_page, words
from ..text import counted
from .judging import FALLBACK, LISTING, is_same_answer
from .sampling import is_asset, is_page, is_template
from .seen import PASSED, Habits, Judgement, Seen, doubtful, failure, missing, wrong
from .versions import has_mask, is_blob, load_name, plain

LONGEST_QUOTE = 80
MOST_WORDS = 2000  # that are compared one by one, to name an edit
OTHER_TEXT = "its text is not the published text"
_TEXT_FILES = (".json", ".xml", ".txt", ".webmanifest", ".csv", ".ics", ".rss", ".atom", ".md")
# Hosts compress pictures again, so their bytes prove nothing.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico")
_COMMENTS = re.compile(rb"/\*.*?(\*/|\Z)|^[ \t]*//[^\n]*", re.DOTALL | re.MULTILINE)
_NOT_CODE = re.compile(rb"""[\s;'"]+""")


class Published(Record):
    """What is known of one published file."""

    path: str
    version: str = ""  # at least the start of its blob id, if anything is known
    data: bytes | None = None


class Finding(Record):
    judgement: Judgement = PASSED
    added: tuple[str, ...] = ()  # text that the page has besides its own: a banner, or an edit
    is_compared: bool = False  # it is a page, and its text is all there


def is_compared_by_text(path: str) -> bool:
    return is_page(path) or is_asset(path) or path.endswith(_TEXT_FILES)


def compare(seen: Seen, published: Published, habits: Habits) -> Finding:
    path = published.path
    if published.data is not None and is_template(published.data) and not path.endswith(".md"):
        return Finding()
    if seen.leaves_site or seen.status == 401:
        return Finding(judgement=doubtful(f"{seen.problem}, so it was not read"))
    if seen.response.is_too_large and (published.data is None or not is_compared_by_text(path)):
        return Finding()
    if failed := failure(seen):
        return Finding(judgement=failed)
    if is_blob(published.version, seen.blob):
        return Finding(is_compared=is_page(path))
    if is_page(path):
        return _compare_page(seen, published, habits)
    return Finding(judgement=_compare_file(seen, published, habits))


def hand_edits(findings: Mapping[str, Finding]) -> dict[str, Judgement]:
    """The added text that is not the host's. A host adds to many pages, and a person to few."""
    pages = sum(finding.is_compared for finding in findings.values())
    shapes = {path: set(map(_shape, each.added)) for path, each in findings.items() if each.added}
    counts = Counter(shape for each in shapes.values() for shape in each)
    own = {
        path: text
        for path in shapes
        for text in findings[path].added
        if counts[_shape(text)] < max(2, pages / 4)
    }
    if len(own) > 2 and len(own) * 2 > pages:  # the host words its line anew for each page
        return {}
    judge = wrong if pages > 1 else doubtful
    return {path: judge(f"it has gained {text}") for path, text in own.items()}


def _compare_page(seen: Seen, published: Published, habits: Habits) -> Finding:
    if published.data is not None:
        finding = _compare_text(read_page(published.data), seen.page)
    elif " " in published.version:
        finding = _compare_version(seen, published.version)
    else:
        finding = Finding()  # nothing is known of its text, so it only has to be there
    if finding.is_compared and not finding.added:
        return finding
    if seen.is_listing and not finding.is_compared:
        return Finding(judgement=missing(LISTING))
    is_home = published.path == "index.html"
    if not (is_home or finding.is_compared) and is_same_answer(seen, habits.unknown()):
        return Finding(judgement=missing(FALLBACK))
    if seen.is_redirected and finding.judgement.fails:
        return Finding(judgement=doubtful(f"it leads to {seen.url}, so it was not compared"))
    return finding


def _compare_version(seen: Seen, version: str) -> Finding:
    likeness = seen.reading.likeness(version)
    if likeness is None:
        return Finding(judgement=wrong(OTHER_TEXT))
    if likeness.loads < 0:
        return Finding(judgement=wrong("it loads other stylesheets or scripts"))
    more = seen.reading.whole.blocks - likeness.blocks
    return Finding(added=(counted(more, "paragraph"),) if more else (), is_compared=True)


def _compare_text(built: Visible, served: Visible) -> Finding:
    masking = has_mask(served)
    if plain(built.title, masking=masking) != plain(served.title, masking=masking):
        how = f"its title is {_quoted(served.title)}, not {_quoted(built.title)}"
        return Finding(judgement=wrong(how))
    ours, theirs = ([plain(b, masking=masking) for b in each.blocks] for each in (built, served))
    added: list[str] = []
    changes = SequenceMatcher(None, ours, theirs).get_opcodes() if ours != theirs else []
    for kind, start, end, their_start, their_end in changes:
        was, now = "".join(ours[start:end]), "".join(theirs[their_start:their_end])
        if kind == "equal" or was == now:
            continue
        edits = _edits(built.blocks[start:end], served.blocks[their_start:their_end])
        if was not in now:
            return Finding(judgement=wrong(_described(edits)))
        added += [gained for _, gained in edits] if was else served.blocks[their_start:their_end]
    loaded = {load_name(load.link) for load in served.loads}
    for load in built.loads:  # a host may serve another site's fonts itself
        if load_name(load.link) not in loaded and "//fonts." not in load.link:
            return Finding(judgement=wrong(f"it no longer loads {load.link[:200]}"))
    return Finding(added=tuple(map(_quoted, added[:20])), is_compared=True)


def _edits(before: Sequence[str], after: Sequence[str]) -> list[tuple[str, str]]:
    """The words that were lost, and those that were gained in their place."""
    old, new = (words(" ".join(blocks) + " ")[:MOST_WORDS] for blocks in (before, after))
    changes = SequenceMatcher(None, list(map(plain, old)), list(map(plain, new))).get_opcodes()
    pairs = (("".join(old[a:b]).strip(), "".join(new[c:d]).strip()) for _, a, b, c, d in changes)
    return [(lost, gained) for lost, gained in pairs if plain(lost) != plain(gained)]


def _described(edits: Sequence[tuple[str, str]]) -> str:
    """A loss is named first, since what was only added may be the host's."""
    lost, gained = max(edits, key=lambda edit: bool(edit[0]), default=("", ""))
    if lost and gained:
        return f"it says {_quoted(gained)} in place of {_quoted(lost)}"
    if lost or gained:
        return f"it has lost {_quoted(lost)}" if lost else f"it has gained {_quoted(gained)}"
    return OTHER_TEXT


def _compare_file(seen: Seen, published: Published, habits: Habits) -> Judgement:
    path, built, served = published.path, published.data, seen.response.body
    if seen.is_html and (is_asset(path) or is_same_answer(seen, habits.unknown())):
        return missing(FALLBACK)
    other = wrong(f"its contents differ: {counted(len(served), 'byte')} are served")
    if not served and published.version:
        return other
    if built is None:  # a hash cannot tell an edit from the host's own work
        is_left_alone = not (is_compared_by_text(path) or path.lower().endswith(_PICTURES))
        return other if is_left_alone and published.version else PASSED
    if is_asset(path):
        return PASSED if _is_minified(built, served) else other
    was, now = (_NOT_CODE.sub(b"", each) for each in (built, served))
    return PASSED if was == now or (path == "robots.txt" and was in now) else other


def _is_minified(built: bytes, served: bytes) -> bool:
    """Only its spaces and comments differ, or it has been squeezed as no edit would squeeze it."""
    was, now = (_NOT_CODE.sub(b"", _COMMENTS.sub(b"", each)) for each in (built, served))
    lines, served_lines = (each.strip().count(b"\n") + 1 for each in (built, served))
    return was == now or (len(was) / 4 < len(now) <= len(was) and served_lines * 4 < lines)


def _shape(text: str) -> str:
    """Without the times and the request ids that a banner may have."""
    is_quote = text.startswith('"')
    return re.sub(r"\w*[0-9]\w*", "", text, flags=re.ASCII) if is_quote else text


def _quoted(text: str) -> str:
    return f'"{text[:LONGEST_QUOTE]}{"..." * (len(text) > LONGEST_QUOTE)}"'
