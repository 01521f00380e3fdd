"""`atref chat` across runs: saved conversations, stopping, commands and Markdown."""

import signal

from helpers import numbered, write
from screen import CTRL_C, ENTER, UP, is_ready, paste
from scripted import Dropped, Error
from test_follow_ups import COUPONS, MANUAL, PARCELS

import atref


def test_a_kill_in_a_reply_loses_no_turn_and_another_run_goes_on(chat, root, model):
    model.script = ["first reply", Dropped("half a reply", stall=True)]
    terminal = chat(*model.flags())
    terminal.enter("explain @src/a.py ", until="no tool calls")
    terminal.type("more" + ENTER, until="half a reply")
    terminal.child.kill(signal.SIGKILL)
    write(root, {"src/a.py": "alpha = 2\n"})
    terminal = chat(*model.flags())
    terminal.enter("/list", until="explain @src/a.py")
    terminal.enter("/resume 1", until="first reply")
    terminal.enter("/sent 1 src/a.py", until="alpha = 1")
    terminal.enter("continue", until=lambda: len(model.requests) == 3)
    assert all(part in model.sent() for part in ("alpha = 1", "first reply", "more", "was stopped"))


def test_ctrl_c_keeps_the_turn_and_retry_replaces_it(chat, model):
    model.script = [Dropped("thinking", stall=True), "done now"]
    terminal = chat(*model.flags())
    terminal.type("hello" + ENTER, until="thinking")
    terminal.type(CTRL_C, until="/retry asks again")
    terminal.wait(is_ready(terminal))
    terminal.enter("/retry", until="done now")
    assert model.sent() == "user\nhello"
    terminal.enter("/retry", until="neither stopped nor failed", draft="› /retry")


def test_renaming_exporting_and_deleting(chat, root, model):
    terminal = chat(*model.flags())
    terminal.enter("hello", until="no tool calls")
    terminal.enter("/rename 周报", until="Renamed")
    terminal.enter("/export", until="Written to 周")
    assert (root / "周报.md").read_text().startswith("# 周报\n\n## You\n\n```text\nhello")
    terminal.enter("/export README.md", until="File exists", draft="› /export README.md")
    terminal.type(CTRL_C + "/delete" + ENTER, until="[y/N]")
    terminal.enter("y", until="Deleted")
    terminal.enter("/list", until="No saved conversations")
    terminal.enter("/resume", until="no such conversation", draft="› /resume")


def test_two_terminals_never_mix_their_turns(chat, model):
    one, two = chat(*model.flags()), chat(*model.flags())
    one.enter("first", until="no tool calls")
    two.enter("/resume", until="› first")
    one.enter("second", until=lambda: len(model.requests) == 2)
    two.enter("third", until="went on elsewhere", draft="› third")
    assert ("› second" in two.lines, len(model.requests)) == (True, 2)


def test_a_typed_command_is_run_and_its_output_goes_with_the_next_message(chat, model):
    terminal = chat(*model.flags())
    terminal.enter(r"!printf 'tally \033[31m%s\n' $((6*7)); exit 3", until="exit status 3", draft="› @output")
    assert "tally 42" in terminal.lines
    terminal.type("!echo begun$((1+1)); sleep 600" + ENTER, until="begun2")
    terminal.type(CTRL_C, until="stopped before its end")
    terminal.wait(is_ready(terminal, "› @output @output-2"))
    terminal.enter("why?", until="no tool calls")
    assert all(part in model.sent() for part in ("tally 42", "[exit status 3]", "begun2"))


def test_a_pasted_command_never_runs_not_even_from_the_next_runs_history(chat, root, model):
    model.script = ["!touch replied"]
    terminal = chat(*model.flags())
    terminal.enter(paste("!touch all"), until="no tool calls")
    terminal.enter("!" + paste("touch part"), until="is not run", draft="› !touch part")
    terminal = chat(*model.flags())
    terminal.type(UP, until="› !touch part")
    terminal.enter("", until="is not run", draft="› !touch part")
    terminal.type(UP * 2, until="› !touch all")
    terminal.enter("", until="no tool calls")
    assert sorted(path.name for path in root.iterdir()) == ["README.md", "src"]


def test_with_saving_off_nothing_is_written(chat, home, model):
    atref.Settings(save_chats=False).save()
    chat(*model.flags()).enter("hello", until="no tool calls")
    assert not list(home.rglob("*.sqlite"))


def test_markdown_is_laid_out_once_and_loses_nothing(chat, model):
    path = "src/" + "deep/" * 20 + "end.py"
    table = f"|file|n|\n|-|-|\n|{path}|1|"
    model.script = [f"**bold** List<T> &#x202e;\n\n1. one\n\n2. two\n\n{table}\n\n```py\n{numbered(20)}```\nlast"]
    terminal = chat(*model.flags())
    terminal.enter("go", until="no tool calls")
    shown = "\n".join(terminal.lines)
    assert all(shown.count(part) == 1 for part in (r"bold List<T> \u202e", "2 two", "end.py", "line 20.", "last"))
    assert "**" not in shown and "```" not in shown


def test_what_is_pasted_or_typed_during_a_reply_waits_as_a_draft(chat, root, model):
    model.script = [Dropped("thinking", stall=True)]
    terminal = chat(*model.flags())
    terminal.type("hello" + ENTER, until="thinking")
    # A terminal marks a paste only while it has been asked to.
    assert terminal.raw.rfind(b"\x1b[?2004h") > terminal.raw.rfind(b"\x1b[?2004l")
    terminal.type(paste("!touch ran\rsee @src/a.py") + " typed" + CTRL_C, until="/retry asks again")
    terminal.wait(is_ready(terminal, "  see @src/a.py typed"))
    assert (len(model.requests), (root / "ran").exists()) == (1, False)


def test_retry_can_be_typed_right_after_a_failure_and_chinese_bold_is_bold(chat, model):
    model.script = [Error(401, "no key"), "**注意：**后面的字\n第二行"]
    terminal = chat(*model.flags())
    terminal.enter("hello", until="/retry sends it again")
    terminal.enter(CTRL_C + "/retry", until="no tool calls")
    assert (model.sent(), {"注意：后面的字", "第二行"} <= set(terminal.lines)) == ("user\nhello", True)


def test_a_commands_output_stays_with_its_conversation(chat, model):
    terminal = chat(*model.flags())
    terminal.enter("!echo first$((1+1))", until="exit status 0", draft="› @output")
    terminal.enter("why?", until="no tool calls")
    terminal.enter("/new", until="A new conversation")
    terminal.enter("!echo second$((1+1))", until="second2", draft="› @output")
    terminal.enter("/resume 1", until="why?", draft="› @output-2")
    terminal.type("@outp", until="attachment")
    terminal.enter("ut ", until=lambda: len(model.requests) == 2)
    assert (model.sent().count("\tfirst2"), model.sent().count("\tsecond2"), "unchanged" in model.sent()) == (
        1,
        1,
        True,
    )


def test_an_open_source_is_shown_gives_a_follow_up_its_passages_and_can_be_closed(chat, root, model):
    write(root, {"manual.txt": MANUAL * 3})
    terminal = chat(*model.flags())
    terminal.enter("how long do refunds take? @manual.txt ", until="open for follow-ups: @manual.txt")
    terminal.type("when do coupons expire?", until="this question adds")
    terminal.enter("", until="from your earlier @manual.txt")
    assert COUPONS in model.sent()
    terminal.enter("/close other", until="other is not open", draft="› /close other")
    terminal.type(CTRL_C + "/close manual" + ENTER, until="Closed @manual.txt")
    terminal.enter("where do parcels ship from?", until=lambda: "ship from?" in model.sent())
    assert PARCELS not in model.sent()
