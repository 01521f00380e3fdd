"""What every converter promises, and what reading does with one that gives its pages a few at a time."""

import asyncio
import pickle
import threading

import nbformat.v4 as nb
import pytest
from helpers import limited, write
from producers import image, notebook, pdf, slides, word, workbook

import atref
from atref._convert.formats import CONVERTERS, HEAD_BYTES, Pdf, converter_for
from atref._convert.interface import Job, interruptible
from atref._convert.pdf import words
from atref._limits import Cancelled, Limits

PAGE = b"<!doctype html><nav>Home</nav><p>needle <img src=a.png></p>"
# The converter, a file's name, its bytes, and what must be in the text, the remarks or the refusal.
CASES = [
    ("PNG", "a.png", image, "PNG"),
    ("JPEG", "a.jpg", lambda: image(form="JPEG"), "JPEG"),
    ("GIF", "a.gif", lambda: image(form="GIF"), "GIF"),
    ("WebP", "a.webp", lambda: image(form="WEBP"), "WebP"),
    ("BMP", "a.bmp", lambda: image(form="BMP"), "BMP"),
    ("TIFF", "a.tif", lambda: image(form="TIFF"), "TIFF"),
    ("AVIF", "a.avif", lambda: b"\0\0\0\x1cftypavif", "AVIF"),
    ("HEIC", "a.heic", lambda: b"\0\0\0\x18ftypheic", "HEIC"),
    ("JPEG XL", "a.jxl", lambda: b"\xff\x0a\0\0", "JPEG XL"),
    ("Photoshop", "a.psd", lambda: b"8BPS\0\1", "Photoshop"),
    ("PDF", "a.pdf", lambda: pdf("needle"), "needle"),
    ("Office", "a.docx", lambda: word("needle"), "needle"),
    ("Office", "a.xlsx", lambda: workbook(Stock=[["item", "count"], ["needle", 3]]), "needle"),
    ("Office", "a.pptx", lambda: slides("needle"), "needle"),
    ("Office", "a.rtf", lambda: rb"{\rtf1 needle\par}", "needle"),
    ("notebook", "A.IPYNB", lambda: notebook(nb.new_markdown_cell("needle")).encode(), "needle"),
    ("mail", "a.eml", lambda: b"Subject: hello\n\nneedle", "needle"),
    ("HTML", "page", lambda: PAGE, "needle"),
]


@pytest.fixture(scope="module", params=CASES, ids=[name for _, name, _, _ in CASES])
def case(request):
    format_name, name, make, expected = request.param
    data = make()
    converter = converter_for(data[:HEAD_BYTES], name, "" if format_name == "HTML" else None)
    assert converter.name == format_name
    return converter, Job(data, Limits(), url="https://example.com/a", parts=[0]), expected


def copied(value):
    return pickle.loads(pickle.dumps(value))


def messages(converted):
    """Each with its type, which says whether the model gets it, and its Chinese."""
    refused = [converted.refusal.message] if converted.refusal else []
    notices = converted.contents.notices if converted.contents else ()
    return [(type(message), message, message.zh) for message in (*converted.remarks, *notices, *refused)]


def assert_same(one, other):
    assert one._replace(refusal=None) == other._replace(refusal=None) and messages(one) == messages(other)
    assert getattr(one.refusal, "reason", None) == getattr(other.refusal, "reason", None)


def test_every_converter_has_a_case():
    assert {converter.name for converter in CONVERTERS} == {name for name, *_ in CASES}


def test_it_gives_the_content_and_counts_its_work_or_refuses_by_name(case):
    converter, job, expected = case
    converted = converter.convert(job)
    assert expected in str([converted.pieces, converted.remarks, converted.refusal])
    assert converted.refusal.reason == "unsupported" if converted.refusal else converted.steps > 0


def test_it_leaves_text_alone(case):
    assert not case[0].accepts(b"<!doctype html>\nBM GIF89a %PDF- {\n", "notes.txt", None)


@pytest.mark.parametrize("parts", [None, [0]])
@pytest.mark.parametrize("share", [1, 0.5, 0], ids=["whole", "cut short", "empty"])
def test_all_that_goes_in_and_comes_out_survives_pickling(case, share, parts):
    converter, job, _ = case
    job = job._replace(data=job.data[: int(len(job.data) * share)], parts=parts)
    assert_same(copied(copied(converter).convert(copied(job))), converter.convert(job))


def test_it_can_be_interrupted(case):
    converter, job, _ = case

    def cancel():
        raise Cancelled

    if converter.convert(job).refusal is None:
        with pytest.raises(Cancelled), interruptible(cancel):
            converter.convert(job)


def test_the_bytes_win_over_the_name():
    assert converter_for(rb"{\rtf1 %PDF-1.7}", "a.pdf").name == "Office"
    assert converter_for(b"junk\n%PDF-1.7", "a.pdf").name == "PDF"


@pytest.fixture
def converted_pages(root, monkeypatch, in_process):
    """The indexes of the pages that each call gave."""
    write(root, {"a.pdf": pdf(*(f"text of page {number}" for number in range(1, 7)))})
    calls, convert = [], Pdf.convert

    def watched(self, job):
        converted = convert(self, job)
        if job.parts:
            calls.append(list(job.parts[: len(converted.pieces)]))
        return converted

    monkeypatch.setattr(Pdf, "convert", watched)
    monkeypatch.setattr("atref._convert.pdf.pages._CALL_SECONDS", 600)
    return calls


def test_only_the_pages_that_are_asked_for_are_converted_and_only_once(converted_pages):
    workspace = atref.Workspace()
    for selector in ("#page=2-3", "#page=3", "#page=2-", "#page=5"):
        assert workspace.expand(f"@a.pdf{selector}").sources[0].status == "whole"
    assert converted_pages == [[1, 2], [3, 4, 5]]


def test_pages_are_converted_once_even_with_no_room_in_the_cache(converted_pages):
    assert "text of page 6" in limited(cache_bytes=0).expand("@a.pdf").context
    assert converted_pages == [[0, 1, 2, 3, 4, 5]]


def test_a_slow_machine_makes_more_calls_for_the_same_text(converted_pages, monkeypatch):
    at_once = atref.expand("@a.pdf").context
    monkeypatch.setattr("atref._convert.pdf.pages._CALL_SECONDS", 0)
    monkeypatch.setattr("atref._convert.pdf.pages._OPENINGS_A_CALL", 0)
    converted_pages.clear()
    assert atref.Workspace().expand("@a.pdf").context == at_once
    assert converted_pages == [[index] for index in range(6)]


def test_a_cancelled_read_stops_at_the_next_page_and_keeps_those_before(converted_pages, monkeypatch):
    reached, go, read = threading.Event(), threading.Event(), words.text_of

    def slow_on_the_third(*arguments):
        text = read(*arguments)
        if text.endswith("3"):
            reached.set()
            assert go.wait(30)
        return text

    async def cancelled_preview():
        task = asyncio.create_task(workspace.apreview("@a.pdf"))
        assert await asyncio.to_thread(reached.wait, 30)
        task.cancel()
        await asyncio.wait([task])
        go.set()

    monkeypatch.setattr(words, "text_of", slow_on_the_third)
    workspace = atref.Workspace()
    asyncio.run(cancelled_preview())
    assert "text of page 6" in workspace.expand("@a.pdf").context
    assert converted_pages == [[0, 1, 2], [3, 4, 5]]
