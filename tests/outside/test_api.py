"""The limits and the errors that every request to GitHub shares."""

import pytest

from publish_lease.outside import api as module
from publish_lease.outside.api import ApiError, RestClient
from tests.rigs.github_api import GitHubApi


@pytest.fixture
def client(api):
    api.documents["/new"] = {"id": 7}
    return RestClient(api.url, "secret-value", {})


def test_the_processs_own_proxy_is_not_used(client, monkeypatch):
    with GitHubApi() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert client.ask("GET", "/new", dict) == {"id": 7}
    assert proxy.requests == []


def test_a_renamed_repository_is_followed(client, api):
    api.fail(301, {"Location": f"{api.url}/new"}, times=1)
    assert client.ask("GET", "/old", dict) == {"id": 7}


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_takes_the_token_to_no_other_server(client, api, status):
    with GitHubApi() as other:
        api.fail(status, {"Location": f"{other.url}/elsewhere"})
        with pytest.raises(ApiError):
            client.ask("GET", "/new", dict)
    assert other.requests == []


def test_a_server_that_never_answers_is_given_up(client, api):
    api.hangs = True
    with pytest.raises(ApiError) as error:
        client.ask("GET", "/new", dict, timeout=0.05)
    assert error.value.may_pass


def test_an_answer_of_another_shape_or_beyond_the_limit_is_senseless(client, monkeypatch):
    with pytest.raises(ApiError, match="senseless"):
        client.ask("GET", "/new", list)
    monkeypatch.setattr(module, "LARGEST_ANSWER", 4)
    with pytest.raises(ApiError, match="senseless"):
        client.ask("GET", "/new", dict)


def test_a_token_with_a_line_break_is_not_quoted(api):
    with pytest.raises(ApiError) as error:
        RestClient(api.url, "secret\nvalue", {}).ask("GET", "/new", dict)
    assert "secret" not in str(error.value)
