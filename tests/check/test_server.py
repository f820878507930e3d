import threading

import pytest

from kgpop import KgpopError
from kgpop.check.checker import Checker
from kgpop.check.claims import Question
from kgpop.check.server import SUREST, Server
from kgpop.models.device import Device
from llm import llama_cpp, scripted

ASKED = [Question(f"Ida Roe died in {place}.", "Ida Roe died in Ghent.") for place in ("Ghent", "Lima", "Oslo", "Rome")]


def test_llama_cpp_answers_with_odds_and_refuses_a_wrong_key(tmp_path, monkeypatch):
    with llama_cpp(tmp_path, "right") as url:
        monkeypatch.setenv("KGPOP_CHECKER_KEY", "right")
        odds = Server(url, "", 2).odds(ASKED)
        assert abs(odds).max() <= SUREST and len(set(odds)) > 1 and odds[0] > 0
        monkeypatch.setenv("KGPOP_CHECKER_KEY", "wrong")
        with pytest.raises(KgpopError, match=r"status 401.*KGPOP_CHECKER_KEY"):
            Server(url, "", 2).odds(ASKED)


@pytest.mark.parametrize(
    ("said", "odds"),
    [
        ("Yes.", SUREST),
        ("**no**", -SUREST),
        ("<think>No?</think> yes", SUREST),
        ("Yesterday", -SUREST),
        ("Add Bo as a fact", -SUREST),
    ],
)
def test_only_a_yes_is_a_yes(said, odds):
    with scripted(lambda _: said) as (url, _):
        assert Server(url, "m", 1).odds(ASKED[:1]) == [odds]


def test_a_busy_server_is_asked_again_and_one_without_log_probabilities_is_asked_plainly():
    statuses = [429, 503]
    with scripted(lambda request: statuses.pop() if statuses else 400 if "logprobs" in request else "Yes") as (
        url,
        seen,
    ):
        assert Server(url, "m", 1).odds(ASKED[:1]) == [SUREST] and len(seen) == 4


def test_as_many_questions_are_open_at_once_as_are_allowed():
    both, open_now, counts = threading.Barrier(2, timeout=60), [], []

    def reply(request):
        open_now.append(request)
        both.wait()
        counts.append(len(open_now))
        both.wait()
        open_now.pop()
        return "No"

    with scripted(reply) as (url, _):
        Server(url, "m", 2).odds(ASKED)
    assert counts == [2] * 4


def test_the_users_openai_account_stays_at_home(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    with scripted(lambda _: "No") as (url, seen):
        Server(url, "m", 1).odds(ASKED[:1])
    assert "private" not in str(seen)


def test_no_question_is_asked_twice_and_no_text_is_kept(tmp_path):
    with scripted(lambda request: "Yes" if "Ghent" in request["text"] else "No") as (url, seen):
        for model, questions, total in (("m", ASKED[:2] * 2, 2), ("m", ASKED, 4), ("other", ASKED[:1], 5)):
            odds = Checker("", "", Device(), Server(url, model, 2), tmp_path / "answers").best_odds(questions)
            assert list(odds > 0) == ["Ghent" in one.premise for one in questions] and len(seen) == total
    assert b"Ida" not in (tmp_path / "answers").read_bytes()
