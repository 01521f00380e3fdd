"""A slow server must not change what keys do to a sentence. Each test decides when the answers come."""

import pytest
from helpers import write
from playwright.sync_api import expect

# In the page, so that a test can tell when every answer has been acted on.
GATE = """() => {
  const send = fetch, running = new Set();
  let gate = null;
  window.hold = () => { gate = Promise.withResolvers() };
  window.release = async () => {
    gate?.resolve();
    do {
      await Promise.allSettled(running);
      await new Promise((resolve) => setTimeout(resolve));
    } while (running.size);
  };
  window.fetch = (url, options) => {
    if (!/\\/(complete$|attachments\\?)/.test(url)) return send(url, options);
    const answer = (async () => {
      await gate?.promise;
      const body = await (await send(url, options)).json();
      return { ok: true, json: async () => body };
    })();
    running.add(answer);
    return answer.finally(() => running.delete(answer));
  };
}"""

# While the index is being built, the menu asks again after a pause. Here the test says when.
STILL_INDEXING = """() => {
  const send = fetch, later = setTimeout;
  const polls = [];
  let asked = 0;
  window.setTimeout = (act, pause) => (`${act}`.includes("#ask") ? polls.push(act) : later(act, pause));
  window.askAgain = async () => {
    const before = asked;
    for (const poll of polls.splice(0)) poll();
    await new Promise((resolve) => later(resolve));
    return asked - before;
  };
  window.fetch = async (url, options) => {
    if (!url.endsWith("/complete")) return send(url, options);
    asked += 1;
    const body = await (await send(url, options)).json();
    return { ok: true, json: async () => body && { ...body, building: true } };
  };
}"""


@pytest.fixture
def tab(open_page):
    tab = open_page()
    tab.page.evaluate(GATE)
    tab.hold = lambda: tab.page.evaluate("hold()")
    tab.release = lambda: tab.page.evaluate("release()")
    tab.caret = lambda: tab.box.evaluate("area => area.selectionStart")
    return tab


@pytest.mark.parametrize("is_late", [False, True])
def test_the_right_arrow_moves_through_a_name_whenever_the_answer_comes(tab, is_late):
    tab.keys.type("@sr")
    tab.release()
    tab.hold()
    tab.press("ArrowLeft")
    if not is_late:
        tab.release()
    tab.press("ArrowRight")
    tab.release()
    assert (tab.box.input_value(), tab.caret()) == ("@sr", 3)
    tab.press("ArrowRight")
    expect(tab.box).to_have_value("@src/")


@pytest.mark.parametrize("key", ["ArrowRight", "Tab", "Enter"])
def test_a_key_that_waits_does_not_act_where_the_caret_has_gone_since(tab, key):
    tab.keys.type("@s")
    tab.release()
    tab.hold()
    tab.keys.type("r")
    tab.press(key)
    tab.press("ArrowLeft")
    tab.release()
    assert (tab.box.input_value(), tab.caret()) == ("@sr", 2)


@pytest.mark.parametrize(("name", "rest"), [("@src/a.py", " x"), ('@"src/a.py', '" x')])
def test_a_menu_that_is_behind_leaves_the_arrows_to_the_caret(tab, name, rest):
    tab.keys.type("one")
    tab.press("Shift+Enter")
    tab.keys.type(name)
    tab.release()
    expect(tab.chosen).to_have_text("a.py")
    tab.hold()
    tab.keys.type(rest)
    tab.press("ArrowLeft", 7)
    tab.press("ArrowUp")
    assert tab.caret() <= 3
    tab.release()
    expect(tab.menu).to_be_hidden()


def test_a_move_in_a_menu_that_is_behind_is_made_in_the_new_one(tab):
    tab.keys.type("@src")
    tab.release()
    tab.hold()
    tab.keys.type("/")
    tab.press("ArrowDown")
    tab.press("Tab")
    tab.release()
    assert tab.box.input_value() == "@src/b.py "


def test_escape_before_the_menu_lets_enter_send(tab, root, model):
    tab.hold()
    tab.keys.type("@READ")
    tab.press("Escape")
    tab.press("Enter")
    tab.release()
    expect(tab.page.locator(".done")).to_be_visible()
    assert model.sent().endswith("@READ")


@pytest.mark.parametrize("leave", [lambda tab: tab.press("Escape"), lambda tab: tab.box.blur()], ids=["escape", "blur"])
def test_an_enter_that_waits_to_pick_never_sends_instead(tab, leave):
    tab.keys.type("@REA")
    tab.release()
    tab.hold()
    tab.keys.type("D")
    tab.press("Enter")
    leave(tab)
    tab.release()
    assert tab.box.input_value() == "@README.md "


def test_keys_that_wait_keep_their_order_though_the_menu_asks_again_between_them(tab):
    tab.page.evaluate(STILL_INDEXING)
    tab.keys.type("@REA")
    tab.release()
    tab.hold()
    tab.keys.type("D")
    tab.press("Enter")
    assert tab.page.evaluate("askAgain()") == 1
    tab.press("Escape")
    tab.release()
    assert tab.box.input_value() == "@README.md "


def test_enter_after_a_word_sends_with_no_answer(tab, model):
    tab.hold()
    tab.keys.type("explain @src/a.py please\nnext")
    expect(tab.page.locator(".done")).to_be_visible()
    assert (model.sent().endswith("please"), tab.box.input_value()) == (True, "next")


def test_uploads_are_mentioned_where_they_were_added_and_not_in_a_later_word(tab, tmp_path):
    write(tmp_path, {"one.txt": "1", "two.txt": "2"})
    tab.hold()
    tab.keys.type("compare")
    for name in ("one.txt", "two.txt"):
        tab.page.locator("input[type=file]").set_input_files(tmp_path / name)
    tab.keys.type(" ple")
    tab.release()
    expect(tab.box).to_have_value("compare @one.txt @two.txt ple")
    tab.keys.type("ase")
    expect(tab.box).to_have_value("compare @one.txt @two.txt please")
