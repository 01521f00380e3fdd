import re
from pathlib import Path

import pytest
from helpers import numbered, write
from playwright.sync_api import expect
from producers import image, pdf
from scripted import Error

from atref._chat.store import default_path

HAND_OVER = """(target, [type, name, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
  const options = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true, composed: true };
  return target.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
}"""


def pick(tab, files):
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Attach a file").click()
    chooser.value.set_files([{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()])


@pytest.mark.parametrize(("event", "target"), [("paste", "textarea"), ("drop", "textarea"), ("drop", "header")])
def test_an_image_gets_a_chip_with_its_picture_and_reaches_the_model(open_page, model, event, target):
    tab = open_page()
    tab.keys.type("看看")
    assert not tab.page.locator(target).evaluate(HAND_OVER, [event, "image.png", list(image())])
    expect(tab.box).to_have_value("看看 @image.png ")
    expect(tab.page.locator(".bar .standing")).to_contain_text("tokens")
    tab.page.reload()
    expect(tab.page.locator(".bar img")).to_have_js_property("naturalWidth", 64)
    tab.ask("")
    expect(tab.page.get_by_role("img", name="image.png")).to_be_visible()
    assert "data:image/png;base64" in model.sent()
    tab.page.locator(target).evaluate(HAND_OVER, [event, "image.png", list(image())])
    expect(tab.box).to_have_value("@image-2.png ")


def test_picked_files_are_redacted_hide_no_file_and_one_refusal_costs_only_itself(open_page, model):
    secret = "ghp_" + "x7Kq2Lm9Pw4Rt8Yv3Bn6Cd1Fg5Hj0Zs2Ae4U"
    tab = open_page()
    pick(
        tab,
        {
            ".env": b"A=1",
            "README.md": f"token {secret}".encode(),
            "会议 记录.txt": "进度正常，下周发布。".encode("gbk"),
        },
    )
    expect(tab.chips).to_have_text(["README-2.md", "会议-记录.txt"])
    expect(tab.page.locator(".problem").last).to_contain_text(".env may hold secrets")
    tab.ask("")
    assert ("[REDACTED" in model.sent(), "进度正常" in model.sent()) == (True, True)
    assert secret.encode() not in Path(default_path()).read_bytes()


@pytest.mark.parametrize("mention", ["@trace:ci.log", '@trace:"ci.log"', '@"trace:ci.log"', "@“ci.log”"])
def test_an_attachment_goes_along_however_its_mention_is_written(open_page, model, mention):
    trace = b'Traceback (most recent call last):\n  File "job.py", line 1, in run\nKeyError: no such queue\n'
    tab = open_page()
    pick(tab, {"ci.log": trace})
    expect(tab.box).to_have_value("@ci.log ")
    tab.box.press("ControlOrMeta+a")
    tab.ask(f"fix {mention} ")
    assert "no such queue" in model.sent()


def test_a_long_paste_is_offered_as_an_attachment_that_the_question_chooses_from(open_page, model):
    tab = open_page(budget=500)
    tab.keys.type("what is the backoff in")
    tab.paste(numbered(900) + "\nThe backoff is 64.\n\n" + numbered(900))
    tab.page.locator(".offer").click()
    expect(tab.box).to_have_value("what is the backoff in @pasted.txt ")
    expect(tab.page.locator(".offer")).to_be_hidden()
    tab.ask("")
    assert ("backoff is 64" in model.sent(), "line 450." in model.sent()) == (True, False)


def test_a_retry_after_a_restart_still_has_what_was_attached(open_page, model):
    model.script = [Error(400, "try later")]
    tab = open_page()
    pick(tab, {"notes.txt": b"remember this"})
    expect(tab.chips).to_have_count(1)
    with tab.page.expect_response("**/draft"):
        tab.ask("")
    tab = open_page()
    tab.button("Retry").click()
    expect(tab.page.locator(".done")).to_be_visible()
    assert (len(model.requests), "remember this" in model.sent()) == (2, True)


def resume(tab, title):
    tab.button("Chats").click()
    tab.page.locator(".saved .title", has_text=title).click()
    expect(tab.page).to_have_title(re.compile(f"^{title}"))


def test_an_attachment_stays_with_its_conversation_and_is_deleted_with_it(open_page, root, model):
    tab = open_page()
    for word in ("first", "second"):
        tab.button("New chat").click()
        tab.keys.type(word)
        pick(tab, {"notes.txt": f"the {word} upload".encode()})
        expect(tab.box).to_have_value(f"{word} @notes.txt ")
        tab.ask("")
    resume(tab, "first")
    tab.ask("again @notes.txt ")
    assert "second upload" not in model.sent()
    tab.button("Chats").click()
    tab.button("Delete: first @notes.txt").click()
    tab.button("Delete").click()
    expect(tab.page.locator("article")).to_have_count(0)
    tab.button("Close").click()
    write(root, {"notes.txt": "the project's own"})
    tab.ask("@notes.txt ")
    assert ("project's own" in model.sent(), b"first upload" in Path(default_path()).read_bytes()) == (True, False)


def test_after_a_restart_a_draft_has_its_attachment_and_the_menu_offers_earlier_ones(open_page, model):
    tab = open_page()
    pick(tab, {"report.pdf": pdf("the start", "the end")})
    expect(tab.box).to_have_value("@report.pdf ")
    tab.press("Backspace")
    tab.ask("#page=1 ")
    with tab.page.expect_response(
        lambda answer: answer.request.method == "PUT" and "notes" in answer.request.post_data
    ):
        pick(tab, {"notes.txt": b"not sent yet"})
    tab.server.stop()
    tab = open_page()
    expect(tab.box).to_have_value("@notes.txt ")
    tab.keys.type("@rep")
    expect(tab.options.first).to_have_text("report.pdfattachment")
    tab.press("Enter")
    expect(tab.box).to_have_value("@notes.txt @report.pdf ")
    tab.ask("")
    assert ("the end" in model.sent(), "not sent yet" in model.sent()) == (True, True)
