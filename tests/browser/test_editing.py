"""Writing as people do: in the middle of a sentence, and going back over it. These also run in Firefox."""

import pytest
from helpers import write
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("before", "after"), [("explain ", "please now"), ("请看", "API的内容"), ("🙂 ", ".NET"), ("(", '"so")')]
)
@pytest.mark.parametrize("key", ["Tab", "Enter"])
def test_accepting_keeps_the_next_word(open_page, before, after, key):
    tab = open_page()
    tab.keys.type(before + after)
    tab.press("ArrowLeft", len(after))
    tab.keys.type("@READ")
    tab.press(key)
    expect(tab.box).to_have_value(f"{before}@README.md {after}")
    tab.press("ControlOrMeta+z")
    expect(tab.box).to_have_value(f"{before}@READ{after}")


def test_stepping_into_a_quoted_folder_keeps_a_quotation_after_it(open_page, root):
    write(root, ["my notes/to do.md"])
    tab = open_page()
    tab.keys.type('"结论"')
    tab.press("Home")
    tab.keys.type("@my")
    expect(tab.chosen).to_have_text("my notes/")
    expect(tab.chosen.locator("mark")).to_have_text("my")
    tab.press("ArrowRight")
    expect(tab.chosen).to_have_text("to do.md")
    tab.press("Enter")
    expect(tab.box).to_have_value('@"my notes/to do.md" "结论"')


@pytest.mark.parametrize("text", ["see @src/", "see @.env", "thanks @alice"])
def test_enter_sends_what_is_finished_or_only_loosely_matched(open_page, root, model, text):
    write(root, [".env", "_envelope.py", "slice.py"])
    tab = open_page()
    tab.keys.type(text)
    expect(tab.menu).to_contain_text("Enter sends, Tab picks")
    tab.press("Enter")
    expect(tab.page.locator(".done")).to_be_visible()
    assert model.sent().endswith(text)


@pytest.mark.parametrize("keys", [["Tab"], ["ArrowDown", "Enter"]])
def test_tab_or_a_move_takes_a_loose_match(open_page, root, keys):
    write(root, ["slice.py"])
    tab = open_page()
    tab.keys.type("@alice")
    expect(tab.chosen.locator("mark")).to_have_text("slice")
    for key in keys:
        tab.press(key)
    expect(tab.box).to_have_value("@slice.py ")


def test_the_caret_passes_through_a_mention_without_opening_the_menu(open_page, model):
    tab = open_page()
    tab.keys.type("one")
    tab.press("Shift+Enter")
    tab.keys.type("@src/a.py x")
    tab.press("ArrowLeft", 7)
    expect(tab.chips).to_have_text(["src/a.py"])
    tab.press("ArrowUp")
    assert tab.box.evaluate("area => area.selectionStart") <= 3
    tab.press("ArrowDown")
    tab.press("Enter")
    expect(tab.page.locator(".done")).to_be_visible()
    assert model.sent().endswith("one\n@src/a.py x")


def test_typing_inside_a_mention_replaces_its_name_and_keeps_its_lines(open_page):
    tab = open_page()
    tab.keys.type("@src/a.py:1 x")
    tab.press("ArrowLeft", 7)
    tab.press("Backspace")
    expect(tab.options.locator(".name")).to_have_text(["a.py", "b.py"])
    tab.press("ArrowDown")
    tab.press("Enter")
    expect(tab.box).to_have_value("@src/b.py:1 x")
    expect(tab.menu).to_be_hidden()


@pytest.mark.parametrize(("width", "height", "lines"), [(1100, 700, 20), (360, 640, 20), (700, 260, 0), (700, 260, 6)])
def test_the_menu_is_whole_and_beside_the_caret(open_page, root, width, height, lines):
    write(root, [f"many/{number}.txt" for number in range(30)])
    tab = open_page({"viewport": {"width": width, "height": height}})
    tab.press("Shift+Enter", lines)
    tab.keys.type("@many/ and then some words @many/")
    expect(tab.options).to_have_count(25)
    expect(tab.page.locator(".backdrop mark")).to_have_count(2)
    expect(tab.menu).to_be_in_viewport(ratio=1)
    expect(tab.options.first).to_be_in_viewport(ratio=0.9)
    menu, mention = tab.menu.bounding_box(), tab.page.locator(".backdrop mark").last.bounding_box()
    above, below = mention["y"] - menu["y"] - menu["height"], menu["y"] - mention["y"] - mention["height"]
    assert 0 <= max(above, below) < 20


def test_a_draft_that_is_cut_and_pasted_gets_its_mentions_back_with_one_click(open_page):
    tab = open_page()
    tab.keys.type("🙂 @src/*.py @!b.py @nope.py @README.md ok")
    for key in "axv":
        tab.press(f"ControlOrMeta+{key}")
    expect(tab.page.locator(".pasted")).to_contain_text("Pasted, so not sent: @src/*.py @!b.py @README.md")
    expect(tab.chips).to_have_count(0)
    tab.button("Use").click()
    expect(tab.chips).to_have_text(["src/*.py", "README.md"])
    expect(tab.page.locator(".group")).to_contain_text("1 file")
    expect(tab.box).to_be_focused()


def test_removing_takes_one_undo_and_leaves_pasted_text_inert(open_page):
    tab = open_page()
    tab.keys.type("@README.md")
    for key in "ax":
        tab.press(f"ControlOrMeta+{key}")
    tab.keys.type("@src/a.py ")
    tab.press("ControlOrMeta+v")
    tab.keys.type(" @a.py @src/*.py ")
    expect(tab.chips).to_have_text(["src/a.py", "src/*.py"])
    tab.button("Remove src/a.py").dblclick()
    expect(tab.box).to_have_value("@README.md @src/*.py ")
    expect(tab.chips).to_have_text(["src/*.py"])
    tab.box.press("ControlOrMeta+z")
    expect(tab.box).to_have_value("@src/a.py @README.md @a.py @src/*.py ")
    expect(tab.chips).to_have_text(["src/a.py", "src/*.py"])


def test_undoing_a_paste_of_the_same_text_brings_its_mentions_back(open_page):
    tab = open_page()
    tab.keys.type("see @README.md ok")
    for key in "acv":
        tab.press(f"ControlOrMeta+{key}")
    expect(tab.page.locator(".pasted")).to_be_visible()
    tab.press("ControlOrMeta+z")
    expect(tab.chips).to_have_text(["README.md"])


def test_the_rest_of_the_draft_is_previewed_while_a_name_is_being_picked(open_page):
    tab = open_page()
    tab.keys.type("@src/a.py and @READ")
    expect(tab.chips).to_have_text(["src/a.py"])
    expect(tab.chosen).to_have_text("README.md")


def test_the_key_after_undoing_a_removal_deletes_nothing(open_page):
    tab, text = open_page(), "@src/a.py is unlike @a.py here"
    tab.keys.type(text)
    tab.button("Remove src/a.py").click()
    expect(tab.box).to_have_value("is unlike here")
    tab.press("ControlOrMeta+z")
    tab.keys.type("!")
    expect(tab.box).to_have_value(text + "!")


def test_the_right_arrow_on_a_file_gives_it_no_letter_of_the_next_word(open_page):
    tab = open_page()
    tab.keys.type("more")
    tab.press("Home")
    tab.keys.type("@READ")
    expect(tab.chosen).to_have_text("README.md")
    tab.press("ArrowRight")
    tab.press("Enter")
    expect(tab.box).to_have_value("@README.md more")
    tab.keys.type("@READ")
    expect(tab.chosen).to_have_text("README.md")
    tab.press("ArrowRight", 2)
    expect(tab.menu).to_be_hidden()
