"""The addresses that a host answers for, though the build has no file for them."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import unquote

# Cloudflare, Netlify and Vercel serve these folders themselves.
_HOSTS_OWN = ("cdn-cgi/", ".netlify/", "_vercel/")
_WILDCARD = re.compile(r"[*:(\[{?+|]|\.[*+]|\\[dw]")


def _from_json(text: str) -> Iterator[str]:
    with suppress(ValueError, RecursionError, AttributeError, TypeError):
        settings = json.loads(text)
        settings = settings.get("hosting", settings)
        for rule in (*settings.get("redirects", ()), *settings.get("rewrites", ())):
            yield str(rule.get("source", ""))


def _from_htaccess(text: str) -> Iterator[str]:
    """`Redirect` covers all that is below its path. So does an expression with no `$`."""
    rule = (
        r'(?im)^[ \t]*+(?:Redirect\w*+|RewriteRule)[ \t]++(?:\w++[ \t]++)?"?\^?(?:/\?)?([^\s"]++)'
    )
    for source in re.findall(rule, text):
        literal = source.replace(r"\.", ".").replace("/?$", "$")
        yield literal.removesuffix("$") if literal.endswith("$") else f"{literal}*"


# For each file of a host's settings, how to read the addresses that it redirects.
READERS: dict[str, Callable[[str], Iterator[str] | list[str]]] = {
    "_redirects": re.compile(r"(?m)^[ \t]*+(/\S*+)(?!.*\s4\d\d!?[ \t]*$)").findall,
    "netlify.toml": re.compile(r"""(?m)^[ \t]*+from *+= *+["'](/[^"'\n]*+)""").findall,
    "vercel.json": _from_json,
    "firebase.json": _from_json,
    ".htaccess": _from_htaccess,
}


class Redirects:
    """A rule with a wildcard covers every address that starts as the rule does."""

    def __init__(self, files: Mapping[str, str]) -> None:
        """`files` has the text of each of the host's files, by its name in READERS."""
        self._exact: set[str] = set()
        starts = set(_HOSTS_OWN)
        for name, text in files.items():
            for source in filter(None, READERS[name](text)):
                start, *rest = _WILDCARD.split(unquote(source).lstrip("/"), maxsplit=1)
                self._exact.add(_plain(start))
                starts.update([start] if rest else [])
        self._answers_all = "" in starts
        self._starts = tuple(starts - {""})

    def serves(self, path: str, *, is_a_page: bool = True) -> bool:
        """A rule for every address answers with a page, which is no stylesheet or picture."""
        is_named = _plain(path) in self._exact or path.startswith(self._starts)
        return is_named or (is_a_page and self._answers_all)


def _plain(path: str) -> str:
    return path.removesuffix("index.html").removesuffix(".html").strip("/")
