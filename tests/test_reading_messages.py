import pytest

from atref._wording import joined, phrase
from atref._wording.reading import phrases_in, reworded

MESSAGES = [
    phrase("not_found", roots="/a b", next=phrase("did_you_mean", names="see it.md, empty?")),
    phrase("focused", passages=phrase("passages", count=1200), words="a, b", share=phrase("share", percent=3)),
    joined([phrase("why_possibly", why=phrase("why_used", name="f")), phrase("dropped"), "a host's own words"]),
    phrase("failed", what=phrase("provider_said", status=500, cause="oops"), next=phrase("check_server")),
]


@pytest.mark.parametrize("message", MESSAGES)
def test_a_finished_message_is_put_into_the_other_language(message):
    assert (reworded(str(message), "zh"), reworded(message.zh, "en")) == (message.zh, message)
    assert (reworded(str(message), "en"), reworded(message.zh, "zh")) == (message, message.zh)


@pytest.mark.parametrize("text", ["", "in progress", "see you; soon. Bye", "uses " + "x" * 2000])
def test_other_text_stays(text):
    assert (reworded(text, "zh"), list(phrases_in(text))) == (text, [])
