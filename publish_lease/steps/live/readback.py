"""Reading the live site back as a visitor would, until it is right (rule 26)."""

from collections.abc import Callable, Iterable
from itertools import takewhile

from ...model.live.judging import judge_marker
from ...model.live.seen import PASSED, Judgement, Level, wrong
from ...model.observations import Response
from ...model.receipts import Check
from ...model.text import duration, printable
from ..context import Context
from ..lease.keeping_alive import Keeper
from .expected import Expected
from .questions import Question, Questions
from .visitor import Visitor

__all__ = ["Expected", "Readback"]

LONGEST_PAUSE = 30
WAIT_FOR_CACHES = 5
SHORT_WAIT = 1
CHECKS_KEPT = 50
MOST_FAILURES = 8  # in one look. More would only burden the host.
_NOT_ASKED = Judgement(level=Level.UNANSWERED, result="it was not asked for yet")
_NOT_LOADED = Judgement(level=Level.RIGHT, result="the page that is served does not load it")


class Readback:
    """The checks of one build. What has passed is not asked for again."""

    def __init__(self, context: Context, expected: Expected, timeout: float = 15) -> None:
        self._context, self._expected, self._timeout = context, expected, timeout
        self._visitor = Visitor(self._get, context.clock, expected.site_url)
        self._questions = Questions(self._visitor, expected)
        self._asked: dict[str, Question] = {}
        self._results: dict[str, Judgement] = {}
        self._retry_after, self._is_throttled = 0.0, False
        self._paced_until = 0.0  # the deadline, once the host has been seen to ration requests

    @property
    def checks(self) -> tuple[Check, ...]:
        """The failures first, and no more than a receipt has room for."""
        ordered = sorted(self._results.items(), key=lambda r: (r[1].level, r[1] is _NOT_ASKED))
        return tuple(Check(name=name, result=each.result) for name, each in ordered[:CHECKS_KEPT])

    @property
    def failures(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if self._results[check.name].fails)

    @property
    def has_answered(self) -> bool:
        """Whether the host said what it has. An outage does not show that it lacks anything."""
        return self._worst is not Level.UNANSWERED

    def look(self, *, is_last: bool = True) -> bool:
        """Look once. If `until` may follow, a cache that has an old page is left to that."""
        self._look(lambda: None)
        return (is_last or self._worst > Level.CACHED) and self._conclude()

    def until(self, deadline: float, keeper: Keeper) -> bool:
        clock, pause, right = self._context.clock, 0.5, 0
        while True:
            self._look(keeper.renew_if_due)
            if self._worst is Level.CACHED:
                deadline = min(deadline, clock.monotonic() + WAIT_FOR_CACHES)
            left = deadline - clock.monotonic()
            if self._worst > Level.CACHED or left <= 0:
                return self._conclude()
            first = self.checks[0]
            self._context.say(
                printable(f"Not live yet ({first.name}: {first.result}). {duration(left)} left.")
            )
            keeper.sleep(min(left, max(pause, self._retry_after)))
            before, right = right, sum(not each.fails for each in self._results.values())
            if self._is_throttled:
                self._paced_until = deadline
            if not (self._is_throttled and right > before):  # else the pace suits the host
                pause = min(pause * 2, LONGEST_PAUSE)

    @property
    def _worst(self) -> Level:
        return min((each.level for each in self._results.values()), default=Level.UNANSWERED)

    def _look(self, between: Callable[[], None]) -> None:
        expected, questions, was_throttled = self._expected, self._questions, self._is_throttled
        self._retry_after, self._is_throttled = 0, False
        self._visitor.forget()
        # A host that rations requests must not have them all spent on the marker.
        if not (was_throttled and self._results.get("marker") == PASSED):
            marker = self._visitor.marker(expected.marker_path)
            self._results["marker"] = judge_marker(marker, expected.publication_ids)
        if self._results["marker"].fails:
            return
        self._asked = {question.name: question for question in questions.first()}
        kept = {
            name: each
            for name, each in self._results.items()
            if each.level is Level.RIGHT and each is not _NOT_LOADED
        }
        self._results = kept | {name: _NOT_ASKED for name in self._asked if name not in kept}
        open_ones = [each for name, each in self._asked.items() if name not in kept]
        self._ask(open_ones, between, one_by_one=was_throttled)
        pages = [self._results[each.name] for each in open_ones if not each.asset]
        if not any(each.fails for each in pages):
            for each in open_ones:
                is_right = self._results[each.name].level is Level.RIGHT
                if each.asset and not is_right and not questions.is_needed(each.asset):
                    self._results[each.name] = _NOT_LOADED
        if expected.texts and self._worst > Level.UNANSWERED:
            self._ask(questions.for_texts(), between, one_by_one=was_throttled)
            absent = ", ".join(map(repr, sorted(questions.unseen)))[:300]
            self._results["expect-text"] = wrong(f"no page says {absent}") if absent else PASSED

    def _ask(
        self, questions: Iterable[Question], between: Callable[[], None], *, one_by_one: bool
    ) -> None:
        failures = 0

        def may_go_on(_: Question) -> bool:
            return failures < MOST_FAILURES and not self._is_throttled

        def answer(question: Question) -> tuple[Question, Judgement]:
            return question, question.ask()

        asked = takewhile(may_go_on, questions)
        answers = map(answer, asked) if one_by_one else self._context.side_by_side(answer, asked)
        for question, judgement in answers:
            self._results[question.name] = judgement
            # A file that is missing may turn out not to be loaded, so it stops nothing.
            failures += judgement.level is Level.UNANSWERED if question.asset else judgement.fails
            between()

    def _conclude(self) -> bool:
        if self._worst <= Level.UNANSWERED:
            return False
        for name, question in self._asked.items():
            judgement = self._results[name]
            if judgement.level is not Level.RIGHT and self._expected.is_new:
                before, _, after = question.warning.rpartition("{}")
                purge = " Purge the host's cache." if judgement.level is Level.CACHED else ""
                self._context.warn(printable(before + judgement.result + after + purge))
        return True

    def _get(self, url: str) -> Response:
        clock, response = self._context.clock, self._context.get(url, self._timeout)
        # One answer may take several requests, as with a redirect. So a short wait is sat out here.
        is_brief = response.status == 429 and response.retry_after <= SHORT_WAIT
        if is_brief and clock.monotonic() + SHORT_WAIT < self._paced_until:
            clock.sleep(SHORT_WAIT)
            response = self._context.get(url, self._timeout)
        self._retry_after = max(self._retry_after, response.retry_after)
        self._is_throttled |= response.status in (429, 503)
        return response
