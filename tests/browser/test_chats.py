"""Conversations in the page: kept, stopped, failed, and shared with other tabs."""

import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path

from helpers import eventually, write
from playwright.sync_api import expect
from scripted import Dropped, Error
from test_follow_ups import COUPONS, MANUAL, PARCELS
from test_search_words import ANSWER, QUESTION, time_enough_for_words, write_code  # noqa: F401

from atref._chat import store
from atref._chat.store import default_path


def test_a_reload_and_a_restart_keep_the_turns_the_draft_and_what_was_sent(open_page, root, model):
    model.script = ["it is **one**"]
    tab = open_page()
    tab.ask("explain @src/a.py")
    with tab.page.expect_response(lambda answer: answer.request.method == "PUT" and "why" in answer.request.post_data):
        tab.keys.insert_text("and why @src/a.py ?")
    write(root, {"src/a.py": "alpha = 2\n"})
    tab.page.reload()
    expect(tab.page.locator(".reply strong")).to_have_text("one")
    tab.server.stop()
    tab = open_page()
    expect(tab.box).to_have_value("and why @src/a.py ?")
    tab.page.locator(".receipt button").click()
    expect(tab.page.get_by_role("region", name="What the model got")).to_contain_text("alpha = 1")
    tab.press("Escape")
    tab.ask("")
    assert all(part in model.sent() for part in ("alpha = 1", "it is **one**", "replaces=", "alpha = 2"))


def test_conversations_are_listed_resumed_renamed_exported_and_deleted(open_page, model):
    tab = open_page()
    tab.ask("first @src/a.py")
    tab.button("New chat").click()
    tab.ask("second")
    tab.button("Chats").click()
    expect(tab.page.locator(".saved .title span")).to_have_text(["second", "first @src/a.py"])
    tab.button("Rename: first @src/a.py").click()
    tab.keys.type("<b>甲</b>\n")
    with tab.page.expect_download() as download:
        tab.button("Export as Markdown: <b>甲</b>").click()
    assert (download.value.suggested_filename, "✔ src/a.py" in download.value.path().read_text()) == ("b-甲-b.md", True)
    tab.button("Delete: second").click()
    tab.button("Delete").click()
    expect(tab.page.locator("article")).to_have_count(0)
    expect(tab.page.locator(".saved .title")).to_have_count(1)
    expect(tab.page.locator(".saved .title span")).to_have_text(["<b>甲</b>"])
    tab.page.locator(".saved .title").click()
    expect(tab.page).to_have_title("<b>甲</b> · atref")
    tab.ask("go on")
    assert ("alpha = 1" in model.sent(), "second" in model.sent()) == (True, False)


def test_a_stopped_turn_stays_with_the_model_and_the_draft_is_left_alone(open_page, model):
    model.script = [Dropped("thinking hard", stall=True)]
    tab = open_page()
    tab.keys.type("explain @src/a.py ")
    tab.button("Send").dblclick()
    expect(tab.page.locator(".reply")).to_have_text("thinking hard")
    tab.keys.type(" continue")
    expect(tab.page.locator("article")).to_have_attribute("data-state", "running")
    tab.button("Stop").click()
    expect(tab.page.locator(".ending")).to_contain_text("Stopped")
    expect(tab.button("Send")).to_be_visible()
    expect(tab.box).to_have_value(" continue")
    tab.ask("")
    assert all(part in model.sent() for part in ("alpha = 1", "explain", "thinking hard", "was stopped"))
    expect(tab.button("Retry")).to_have_count(0)


def test_a_failed_turn_can_be_retried_after_a_reload_and_leaves_the_draft_alone(open_page, model):
    model.script = [Error(400, "no such model")]
    tab = open_page()
    tab.ask("hello @src/a.py")
    expect(tab.page.locator("article .error")).to_contain_text("no such model")
    expect(tab.box).to_have_value("")
    tab.keys.type("next")
    tab.page.reload()
    tab.button("Retry").dblclick()
    # The failed turn stays beside the new one until the server has taken that.
    expect(tab.page.locator("article[data-state=done]")).to_be_visible()
    expect(tab.page.locator("article")).to_have_count(1)
    expect(tab.box).to_have_value("next")
    assert (len(model.requests), model.sent().count("hello")) == (2, 1)


def test_a_message_that_the_server_never_took_comes_back(open_page):
    tab = open_page()
    expect(tab.meter).to_be_visible()
    tab.server.stop()
    tab.keys.type("hello\n")
    expect(tab.page.locator(".dock > .error")).to_contain_text("The server does not answer")
    expect(tab.box).to_have_value("hello")
    expect(tab.page.locator("article")).to_have_count(0)


def test_new_chat_during_a_reply_stops_it_and_frees_the_box(open_page, model):
    model.script = [Dropped("old reply", stall=True)]
    tab = open_page()
    tab.keys.type("old\n")
    expect(tab.page.locator(".reply")).to_have_text("old reply")
    tab.button("New chat").click()
    expect(tab.button("Send")).to_be_visible()
    tab.ask("new")
    assert model.sent() == "user\nnew"
    tab.button("Chats").click()
    tab.page.locator(".saved .title").last.click()
    expect(tab.page.locator("article")).to_have_attribute("data-state", "stopped")


def test_a_tab_follows_another_and_never_sends_onto_turns_that_it_has_not_shown(open_page, model):
    one = open_page()
    with one.page.expect_response("**/draft"):
        one.ask("first")
    two = open_page()
    expect(two.page.locator("article")).to_have_count(1)
    two.page.route("**/conversations/*", lambda route: route.abort())
    one.ask("second")
    two.box.fill("third")
    two.press("Enter")
    expect(two.page.locator(".dock > .error")).to_contain_text("went on elsewhere")
    expect(two.box).to_have_value("third")
    two.page.unroute("**/conversations/*")
    expect(two.page.locator("article")).to_have_count(2)
    two.ask("")
    expect(one.page.locator(".words")).to_have_text(["first", "second", "third"])
    assert len(model.requests) == 3


def test_a_damaged_store_is_told_of_and_the_chat_goes_on(open_page, model):
    write(Path(default_path()), {".": "not a database " * 20})
    tab = open_page()
    expect(tab.page.locator(".dock > .notice")).to_contain_text("is damaged")
    tab.ask("first")
    tab.ask("second")
    assert ("first" in model.sent(), Path(default_path()).read_text()) == (True, "not a database " * 20)


def test_markdown_is_drawn_as_it_streams_and_nothing_in_it_acts(open_page, model):
    hostile = f"<script>alert(1)</script> [a](javascript:alert(1)) [b](/api/x) ![c]({model.url}/pixel.png)"
    text = f"# Title\n{hostile}\n\n|x|y|\n|-|-|\n|1|2|\n\n3. three\n   - inner\n\n```py\ndef f():\n\treturn '<b>'"
    model.script = [Dropped(text, stall=True)]
    tab, requested = open_page(), []
    tab.page.on("request", lambda request: requested.append(request.resource_type))
    tab.keys.type("go\n")
    reply = tab.page.locator(".reply")
    expect(reply.locator("[data-look=string]")).to_have_text("'<b>'")
    expect(reply.locator("td")).to_have_text(["1", "2"])
    expect(reply.locator("ol[start='3'] ul li")).to_have_text("inner")
    expect(reply).to_contain_text("<script>alert(1)</script>")
    expect(reply.locator("a")).to_have_attribute("href", f"{model.url}/pixel.png")
    assert (reply.locator("img, script").count(), set(requested)) == (0, {"fetch"})
    tab.button("Copy").click()
    assert eventually(lambda: tab.page.evaluate("navigator.clipboard.readText()")) == "def f():\n\treturn '<b>'"


def saving_of(tab, text):
    return tab.page.expect_response(lambda answer: answer.request.method == "PUT" and text in answer.request.post_data)


def resume(tab, title):
    tab.button("Chats").click()
    tab.page.locator(".saved .title", has_text=title).click()


def test_each_conversation_keeps_its_draft_when_another_is_opened(open_page):
    tab = open_page()
    tab.ask("first")
    tab.button("New chat").click()
    tab.keys.type("never sent")
    resume(tab, "first")
    expect(tab.box).to_have_value("")
    tab.keys.type("a follow-up")
    resume(tab, "never sent")
    expect(tab.box).to_have_value("never sent")
    resume(tab, "first")
    expect(tab.box).to_have_value("a follow-up")
    tab.button("Settings").click()
    with tab.page.expect_response(lambda answer: answer.request.method == "PATCH"):
        tab.page.get_by_label("Save conversations").uncheck()
    tab.press("Escape")
    resume(tab, "never sent")
    expect(tab.box).to_have_value("never sent\na follow-up")


def test_using_pasted_mentions_is_saved_with_the_draft(open_page):
    tab = open_page()
    with saving_of(tab, "README"):
        tab.paste("see @README.md")
    with saving_of(tab, "[[0,4]]"):
        tab.button("Use").click()
    expect(open_page().chips).to_have_text(["README.md"])


def test_the_turns_and_the_draft_are_saved_once_saving_is_on_again(open_page):
    tab = open_page(save_chats=False)
    tab.ask("first")
    with saving_of(tab, "next"):
        tab.keys.insert_text("next")
    tab.button("Settings").click()
    with saving_of(tab, "next"), tab.page.expect_response("**/conversations/*"):
        tab.page.get_by_label("Save conversations").check()
    other = open_page()
    expect(other.page.locator(".words")).to_have_text(["first"])
    expect(other.box).to_have_value("next")


def test_a_draft_that_meets_a_lock_is_told_of_and_saved_afterwards(open_page, monkeypatch):
    monkeypatch.setattr(store, "_BUSY_S", 0.01)
    tab = open_page()
    tab.ask("first")
    with closing(sqlite3.connect(default_path())) as other:
        other.execute("BEGIN IMMEDIATE")
        tab.keys.insert_text("next")
        expect(tab.page.locator(".dock > .notice")).to_contain_text("locked")
    expect(tab.page.locator(".dock > .notice")).to_be_empty()
    eventually(lambda: b'"next"' in Path(default_path()).read_bytes())


def test_a_retry_that_fails_leaves_the_partial_reply(open_page, model):
    model.script = [Dropped("half a reply", stall=True), Error(400, "try later")]
    tab = open_page()
    tab.keys.type("hello\n")
    expect(tab.page.locator(".reply")).to_have_text("half a reply")
    tab.button("Stop").click()
    expect(tab.button("Send")).to_be_visible()
    tab.button("Retry").click()
    expect(tab.page.locator("article[data-state=stopped] .error")).to_contain_text("try later")
    tab.page.reload()
    expect(tab.page.locator(".reply")).to_have_text("half a reply")
    tab.button("Retry").click()
    expect(tab.page.locator(".done")).to_be_visible()
    expect(tab.page.locator("article")).to_have_count(1)
    assert model.sent() == "user\nhello"


def test_search_words_are_promised_while_typing_and_stay_with_the_turn(open_page, root, model):
    write_code(root)
    # The page's wait for a turn is too short to import the provider's library in.
    import_module("pydantic_ai.models.openai")
    model.script = ["<b>timeout</b>", "five seconds"]
    tab = open_page(budget=400)
    tab.box.focus()
    tab.keys.insert_text(f"@notes.txt {QUESTION}")
    expect(tab.page.get_by_text("which will refine the choice")).to_be_visible()
    assert model.requests == []
    tab.ask("")
    tab.page.reload()
    expect(tab.page.get_by_text("search words: b timeout")).to_be_visible()
    assert ANSWER in model.sent()


def test_an_open_source_is_shown_gives_a_follow_up_its_passages_and_can_be_closed(open_page, root, model):
    write(root, {"manual.txt": MANUAL})
    tab = open_page(budget=1000, search_words=False)
    shown = tab.page.get_by_role("group", name="Open for follow-ups")
    tab.ask("@manual.txt how long do refunds take?")
    expect(shown).to_contain_text("@manual.txt")
    tab.page.reload()
    tab.box.press_sequentially("when do coupons expire?")
    expect(shown).to_contain_text("adds")
    assert not tab.violations()
    tab.ask("")
    expect(tab.page.locator("article").last).to_contain_text("from your earlier @manual.txt")
    tab.button("Close @manual.txt").click()
    expect(shown).to_be_hidden()
    tab.ask("where do parcels ship from?")
    assert (COUPONS in model.sent(), PARCELS in model.sent()) == (True, False)
