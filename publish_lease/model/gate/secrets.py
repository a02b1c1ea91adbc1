"""Keys, tokens and database dumps."""

import re
from collections.abc import Iterator
from functools import cache, partial

from ..posts.tree import file_type
from .change import START, is_text
from .facts import Facts
from .finding import Finding, Kind

_BEGINNINGS = {
    "a private key": (
        Kind.SECRET,
        rb"(?s)(?:Bag Attributes.{0,400}|-----BEGIN (?:CERTIFICATE|EC PARAMETERS).{0,8000})?"
        rb"-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-"
        rb'|\{.{0,400}"private_key": ?"-----BEGIN',
    ),
    "a database dump": (
        Kind.SECRET,
        rb"[-/*!M\s\d\\a-z]{0,80}(?:(?:MySQL|MariaDB|phpMyAdmin SQL|Adminer .{0,20}) [Dd]ump"
        rb"|PostgreSQL database (?:cluster )?dump)|PGDMP|PRAGMA foreign_keys=OFF;\s+BEGIN",
    ),
    "": (Kind.POINTER, rb"version https://git-lfs\.github\.com/spec/"),
}

# Each token's prefix, and an expression for the rest of it. Keys that are meant for browsers are
# left out: Google's AIza, Stripe's pk_live_, Mapbox's pk. and Supabase's sb_publishable_.
_GITHUB = r"[\w-]{24,}+(?:\.[\w-]{20,}+\.[\w-]{20,}+)?"  # an App's token may end in a JWT
_MIXED = r"(?=[\w-]{0,99}[A-Z0-9])[\w-]{32,}+"  # a name in lower-case words is no token
TOKENS = {
    # GitHub, GitLab and npm
    "gh": rf"[pousr]_{_GITHUB}",
    "github_pat_": _GITHUB,
    "glpat-": r"[\w-]{20,}+",
    "npm_": r"[A-Za-z0-9]{36}\b",
    # AWS. The id of a key is public in a signed address, where a path follows it.
    "AKIA": r"(?<![+/]AKIA)(?<!KeyId=AKIA)[A-Z0-9]{16}(?<!EXAMPLE)(?![\w/%+])",
    "ABSK": r"(?<![+/]ABSK)QmVkcm9ja[\w+/]{80,}+",
    # Google Cloud: a client's secret, an access token, and a service account's key
    "GOCSPX-": r"[\w-]{24,}+",
    "ya29.": r"[\w.-]{50,}+",
    "private_key": r"""\\?["']?: ?\\?["']-----BEGIN PRIVATE KEY-----[\w\\+/]{64,}+""",
    # Azure, less the key of its emulator, and DigitalOcean
    "AccountKey=": r"(?!Eby8vdM02x)[\w+/]{86}==",
    "dop_v1_": r"[0-9a-f]{64}",
    # Anthropic, OpenAI, OpenRouter, Hugging Face, Groq, xAI, Replicate and Perplexity
    "sk-": rf"(?:(?:ant|proj|svcacct|admin|or-v1)-{_MIXED}|[A-Za-z0-9]{{20}}T3BlbkFJ\w{{20}})",
    "hf_": r"[A-Za-z0-9]{34}\b",
    "gsk_": r"[A-Za-z0-9]{48,}+",
    "xai-": r"[A-Za-z0-9]{64,}+",
    "r8_": r"[A-Za-z0-9]{37}\b",
    "pplx-": r"[A-Za-z0-9]{48,}+",
    # Stripe, Slack and Supabase
    "sk_live_": r"[\w-]{24,}+",
    "rk_live_": r"[\w-]{24,}+",
    "xox": r"[bp]-[\w-]{24,}+",
    "sb_secret_": r"[\w-]{24,}+",
}
_SETTINGS = {"map", "cjs", "yaml", "yml", "toml"}  # types that only a secret makes worth reading


def secret_files(facts: Facts) -> Iterator[Finding]:
    for path in facts.change.fresh:
        start = facts.change.start(path)
        for about, (kind, pattern) in _BEGINNINGS.items():
            if _begins(pattern, start):
                # A dump may be made anew by each build. Another key is another secret.
                key = start if about == "a private key" else b""
                was_in_old = partial(_begins, re.escape(key.lstrip()) or pattern)
                yield Finding(
                    kind=kind, path=path, about=about, detail=key.hex(), was_in_old=was_in_old
                )


def tokens(facts: Facts) -> Iterator[Finding]:
    """An access token that the build put in. One that a post quotes is an example."""
    texts = (p for p in facts.change.fresh if is_text(p) or file_type(p) in _SETTINGS)
    seen = {path: found for path in texts if (found := _tokens(facts.change.read(path)))}
    quoted = facts.written(set().union(*seen.values()), _tokens, facts.tree.prose)
    for path, found in seen.items():
        if secret := found - quoted:
            was_in_old = partial(_has_tokens, secret)
            about, detail = "an access token", repr(sorted(secret))
            yield Finding(
                kind=Kind.SECRET, path=path, about=about, detail=detail, was_in_old=was_in_old
            )


def _begins(pattern: bytes, data: bytes) -> bool:
    return re.match(pattern, data[:START].removeprefix(b"\xef\xbb\xbf").lstrip()) is not None


def _tokens(data: bytes) -> set[bytes]:
    prefixes = (prefix for prefix in TOKENS if prefix.encode() in data)
    return {token for prefix in prefixes for token in _expression(prefix).findall(data)}


@cache
def _expression(prefix: str) -> re.Pattern[bytes]:
    """It looks behind the prefix only once it has found it, which is several times quicker."""
    literal = re.escape(prefix)
    return re.compile(rf"{literal}(?<!\w{literal}){TOKENS[prefix]}".encode())


def _has_tokens(secret: set[bytes], old: bytes) -> bool:
    return secret <= _tokens(old)
