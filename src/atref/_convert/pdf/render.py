"""One page of a PDF as a picture, as a viewer shows it."""

import io
from contextlib import closing
from importlib.util import find_spec

import pypdfium2
from pypdfium2 import raw

from atref._convert import images
from atref._convert.interface import Converted, Job, Meter, damaged, missing_extra
from atref._convert.pdf.pages import opened
from atref._limits import MAX_IMAGE_SIDE, Steps

# Pixels to a point. A label or a ticket shows no more at a larger size, and would cost as much as a full page.
_MAX_SCALE = 3
# It is written once more on its way out, and this first time must lose nothing that can be seen.
_JPEG_QUALITY = 98


def convert(job: Job, meter: Meter) -> Converted:
    """Of the first page that is wanted."""
    assert job.parts
    if find_spec("PIL") is None:
        raise missing_extra("images")
    meter.spend(Steps.PDF_PAGE)
    out = io.BytesIO()
    try:
        with closing(opened(job.data)) as document:
            # A field whose value has no drawing yet gets one. For an XFA form pypdfium2 would log a warning.
            if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                document.init_forms()
            page = document[job.parts[0]]
            # A photograph or a scan would be several times as large as PNG, and a prompt carries only so many bytes.
            form = "JPEG" if any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])) else "PNG"
            # pdfium rounds a side up.
            scale = min(_MAX_SCALE, (MAX_IMAGE_SIDE - 0.5) / max(1, *page.get_size()))
            page.render(scale=scale).to_pil().save(out, form, quality=_JPEG_QUALITY, compress_level=0)
    except (pypdfium2.PdfiumError, ValueError) as error:
        raise damaged(error) from None
    return Converted(image=images.convert(form, Job(out.getvalue(), job.limits), meter).image)
