"""An image, decoded in full and written anew: a broken one never reaches a provider, and neither does its EXIF data."""

import io
import math
from importlib import import_module
from typing import TYPE_CHECKING

from atref._convert.interface import Converted, Job, Meter, damaged, missing_extra
from atref._errors import Refusal
from atref._limits import MAX_IMAGE_SIDE, MAX_SENT_IMAGE_BYTES, MIN_IMAGE_SIDE, Steps
from atref._types import Image
from atref._wording import phrase

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

_JPEG_QUALITY = 90
# The formats that can be sent, each with the name of Pillow's plugin for it.
_PLUGINS = {"PNG": "Png", "JPEG": "Jpeg", "GIF": "Gif", "WebP": "WebP"}


def convert(form: str, job: Job, meter: Meter) -> Converted:
    try:
        return _prepared(form, job.data, job.limits.image_megapixels, meter)
    except ImportError:
        raise missing_extra("images") from None
    except (Refusal, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 - Pillow reports damage with errors of a dozen types
        raise damaged(error) from None


def _prepared(form: str, data: bytes, max_megapixels: int, meter: Meter) -> Converted:
    from PIL import ExifTags, ImageOps
    from PIL.Image import Resampling

    # The format's own class reads only the header, and leaves the judging of its size to us.
    name = _PLUGINS[form]
    picture: Pixels = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")(io.BytesIO(data))
    before = "{}×{}".format(*picture.size)
    if picture.width * picture.height > max_megapixels * 1_000_000:
        raise Refusal("too_large", phrase("too_many_pixels", size=before, limit=max_megapixels))
    meter.spend(picture.width * picture.height * Steps.PIXEL)
    is_scaled = max(picture.size) > MAX_IMAGE_SIDE
    remarks: list[str] = [phrase("first_frame")] if getattr(picture, "is_animated", False) else []
    picture.draft(None, (MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))
    picture.load()
    if picture.getexif().get(ExifTags.Base.Orientation) in range(2, 9):
        ImageOps.exif_transpose(picture, in_place=True)
        remarks.append(phrase("image_turned"))
    picture = _eight_bit(picture)
    picture.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE), Resampling.LANCZOS)
    picture.info.clear()
    size = "{}×{}".format(*picture.size)
    what = phrase("image_scaled" if is_scaled else "image", format=form, before=before, size=size)
    if min(picture.size) < MIN_IMAGE_SIDE:
        picture = _large_enough(picture)
        remarks.append(phrase("image_enlarged", size="{}×{}".format(*picture.size)))
    image = _as_jpeg(picture) if form == "JPEG" else _as_png_if_it_fits(picture)
    return Converted(image=image, remarks=(what, *remarks))


def _large_enough(picture: "Pixels") -> "Pixels":
    """Whole multiples keep an icon sharp. A strip that is too long to grow gets a margin instead."""
    from PIL.Image import Resampling, new

    factor = min(math.ceil(MIN_IMAGE_SIDE / min(picture.size)), MAX_IMAGE_SIDE // max(picture.size))
    grown = picture.resize((picture.width * factor, picture.height * factor), Resampling.NEAREST)
    canvas = new(grown.mode, (max(grown.width, MIN_IMAGE_SIDE), max(grown.height, MIN_IMAGE_SIDE)), "white")
    canvas.paste(grown)
    return canvas


def _eight_bit(picture: "Pixels") -> "Pixels":
    if picture.mode.startswith("I"):
        return picture.point(lambda level: level / 257).convert("L")
    if picture.has_transparency_data:
        mode = "RGBA"
    elif picture.mode in ("1", "L"):
        mode = "L"
    else:
        mode = "RGB"
    return picture if picture.mode == mode else picture.convert(mode)


def _as_png_if_it_fits(picture: "Pixels") -> Image:
    """Screenshots stay sharp as PNG. Only noise outgrows the limit that way, and as JPEG not even noise does."""
    out = io.BytesIO()
    picture.save(out, "PNG", compress_level=3)
    if out.tell() > MAX_SENT_IMAGE_BYTES:
        return _as_jpeg(picture)
    return Image("image/png", *picture.size, out.getvalue())


def _as_jpeg(picture: "Pixels") -> Image:
    from PIL.Image import alpha_composite, new

    if picture.mode == "RGBA":
        picture = alpha_composite(new("RGBA", picture.size, "white"), picture).convert("RGB")
    out = io.BytesIO()
    picture.save(out, "JPEG", quality=_JPEG_QUALITY)
    return Image("image/jpeg", *picture.size, out.getvalue())
