"""Files made by the libraries that people make them with."""

import io
import zipfile

import docx
import nbformat.v4 as nb
import openpyxl
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

SCAN = object()


def saved(thing, *arguments, **options):
    out = io.BytesIO()
    thing.save(out, *arguments, **options)
    return out.getvalue()


def image(size=(64, 48), form="PNG", mode="RGB", colour="red", **options):
    return saved(Image.new(mode, size, colour), form, **options)


def pdf(*pages, bookmarks=None, **options):
    out = io.BytesIO()
    canvas = Canvas(out, **options)
    for number, page in enumerate(pages, 1):
        if page is SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (50, 50))), 0, 0)
        else:
            for row, line in enumerate(page.split("\n")):
                canvas.drawString(40, 800 - 14 * row, line)
        if title := (bookmarks or {}).get(number):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def word(*paragraphs):
    """A paragraph that starts with `#` is a heading."""
    document = docx.Document()
    for text in paragraphs:
        document.add_heading(text[1:]) if text.startswith("#") else document.add_paragraph(text)
    return saved(document)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def slides(*titles):
    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    return saved(deck)


def notebook(*cells):
    return nb.writes(nb.new_notebook(cells=list(cells), metadata={"language_info": {"name": "python"}}))


def word_of(*bodies, change=lambda document: None):
    """Each body is the XML of a paragraph's runs, which python-docx has no words for."""
    document = docx.Document()
    for xml in bodies:
        document.add_paragraph()._p.extend(parse_xml(f"<w:p {nsdecls('w', 'r')}>{xml}</w:p>"))
    change(document)
    return saved(document)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def drawn(*pages, **options):
    """Each page is a function of the canvas."""
    out = io.BytesIO()
    canvas = Canvas(out, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def edited(package, part, change):
    """With the bytes of one part changed, or added."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in dict.fromkeys([*old.namelist(), part]):
            data = old.read(name) if name in old.namelist() else b""
            new.writestr(name, change(data) if name == part else data)
    return out.getvalue()


def linked(package, owner, kind, part, xml):
    """With a new part that `owner` refers to, by the id `kind`."""
    folder, _, name = owner.rpartition("/")
    schemas = "http://schemas.openxmlformats.org"
    link = f'<Relationship Id="{kind}" Type="{schemas}/officeDocument/2006/relationships/{kind}" Target="/{part}"/>'
    empty = f'<Relationships xmlns="{schemas}/package/2006/relationships"></Relationships>'.encode()
    end = b"</Relationships>"
    package = edited(
        package, f"{folder}/_rels/{name}.rels", lambda old: (old or empty).replace(end, link.encode() + end)
    )
    return edited(package, part, lambda _: xml)
