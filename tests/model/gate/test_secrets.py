"""The table of tokens. Each is put together here, so that no scanner takes this file for a leak."""

import pytest

from publish_lease.model.gate.finding import Kind
from publish_lease.model.gate.secrets import TOKENS
from tests.rigs.gated_site import GatedSite


def noise(length):
    return ("a1B2c3D4" * 60)[:length]


def dotted(filler):
    return f"s_12345_{noise(36)}.{filler * 380}.{filler * 86}"


SECRETS = [
    *(("gh", f"{kind}_{noise(36)}") for kind in "pousr"),
    ("gh", dotted("Q")),
    ("github_pat_", f"{noise(22)}_{noise(59)}"),
    ("glpat-", noise(20)),
    ("npm_", noise(36)),
    ("AKIA", "Q2W3E4R5T6Y7U2I3"),
    ("ABSK", f"QmVkcm9ja{noise(110)}"),
    ("GOCSPX-", noise(28)),
    ("ya29.", noise(120)),
    ("private_key", ':"-----BEGIN ' + f"PRIVATE KEY-----\\n{noise(64)}\\n"),
    ("AccountKey=", f"{noise(86)}=="),
    ("dop_v1_", "a1" * 32),
    *(("sk-", f"{kind}-{noise(95)}") for kind in ("ant-api03", "proj", "svcacct", "or-v1")),
    ("sk-", f"{noise(20)}T3Blbk" + f"FJ{noise(20)}"),
    ("hf_", noise(34)),
    ("gsk_", noise(52)),
    ("xai-", noise(80)),
    ("r8_", noise(37)),
    ("pplx-", noise(48)),
    ("sk_live_", noise(40)),
    ("rk_live_", noise(40)),
    ("xox", f"b-1234-{noise(30)}"),
    ("sb_secret_", noise(31)),
]


def test_every_prefix_has_an_example():
    assert {prefix for prefix, _ in SECRETS} == set(TOKENS)


@pytest.mark.parametrize(("prefix", "rest"), SECRETS, ids=lambda text: text[:8])
@pytest.mark.parametrize("path", ["js/app.js", "js/app.js.map"])
def test_a_token_in_a_bundle_is_refused_and_is_not_printed(prefix, rest, path):
    site = GatedSite()
    site.built[path] = f'start("{prefix}{rest}")'

    outcome = site.refused()

    assert outcome.findings == {Kind.SECRET: [path]}
    assert rest not in outcome.refusal.message


@pytest.mark.parametrize(
    "text",
    [
        "AIza" + noise(35),
        "pk_live_" + noise(40),
        "sb_publishable_" + noise(31),
        "AKIA" + "IOSFODNN7EXAMPLE",
        "?X-Amz-Credential=AKIA" + "Q2W3E4R5T6Y7U2I3%2F20260601",
        "/sk-admin-panel-for-people-who-keep-many-bees/",
        "high" + "p_" + noise(36),
    ],
)
def test_what_is_meant_for_browsers_or_only_looks_alike_is_no_secret(text):
    site = GatedSite()
    site.built["js/app.js"] = f'start("{text}")'

    site.passes()


def test_a_quoted_token_does_not_excuse_another_that_starts_alike(site):
    site.add_post("tokens", f"One looks like gh{dotted('x')}.")
    site.publish()
    site.built["js/app.js"] = f'start("gh{dotted("Q")}")'

    assert site.refused().findings == {Kind.SECRET: ["js/app.js"]}
