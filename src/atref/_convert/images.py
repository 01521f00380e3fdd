"""An image, decoded in full and written anew: a broken one never reaches a provider, and neither does its EXIF data."""

import io
import math
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, cast

from atref._convert.interface import Contents, Converted, Job, Meter, damaged, missing_extra
from atref._errors import Refusal
from atref._limits import MAX_IMAGE_SIDE, MAX_SENT_IMAGE_BYTES, MIN_IMAGE_SIDE, Steps
from atref._types import Image
from atref._wording import model_note, phrase

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

_JPEG_QUALITY = 90
# The formats that can be sent, each with the name of Pillow's plugin for it.
_PLUGINS = {"PNG": "Png", "JPEG": "Jpeg", "GIF": "Gif", "WebP": "WebP", "BMP": "Bmp", "TIFF": "Tiff"}
# A picture is cut into tiles if scaling would more than halve it, and it is longer than any phone's screen.
_LONG_SIDE, _LONG_RATIO = 2 * MAX_IMAGE_SIDE, 2.4
# A strip that is thinner than this is a rule or a gradient, with nothing to read.
_THINNEST_TILED = 100
# The text of a desktop's page can still be read at this width, and each further pixel costs tokens.
_TILE_WIDTH = 1200
# Two lines of text, so that every line is whole in some tile.
_TILE_OVERLAP = 80


def convert(form: str, job: Job, meter: Meter) -> Converted:
    """Of a TIFF with several pages it gives the one that is wanted, or the first, and their number."""
    try:
        return _prepared(form, job, meter)
    except ImportError:
        raise missing_extra("images") from None
    except (Refusal, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 - Pillow reports damage with errors of a dozen types
        raise damaged(error) from None


def _prepared(form: str, job: Job, meter: Meter) -> Converted:
    from PIL import ExifTags, ImageOps
    from PIL.Image import Resampling

    # The format's own class reads only the header, and leaves the judging of its size to us.
    name = _PLUGINS[form]
    picture: Pixels = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")(io.BytesIO(job.data))
    pages = getattr(picture, "n_frames", 1) if form == "TIFF" else 1
    if pages > 1:
        picture.seek(job.parts[0] if job.parts else 0)
    max_megapixels = job.limits.image_megapixels
    before = "{}×{}".format(*picture.size)
    if picture.width * picture.height > max_megapixels * 1_000_000:
        raise Refusal("too_large", phrase("too_many_pixels", size=before, limit=max_megapixels))
    meter.spend(picture.width * picture.height * Steps.PIXEL)
    is_scaled = max(picture.size) > MAX_IMAGE_SIDE
    remarks: list[str] = [phrase("first_frame")] if pages == 1 and getattr(picture, "is_animated", False) else []
    picture.draft(None, (MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))
    picture.load()
    if picture.getexif().get(ExifTags.Base.Orientation) in range(2, 9):
        ImageOps.exif_transpose(picture, in_place=True)
        remarks.append(phrase("image_turned"))
    if form == "TIFF" and picture.mode[0] in "IF":
        picture = _stretched(picture)
        remarks.append(model_note("image_stretched"))
    picture = _eight_bit(picture)
    picture.info.clear()
    encoded = _as_jpeg if form == "JPEG" else _as_png_if_it_fits
    short, long = sorted(picture.size)
    if pages == 1 and short >= _THINNEST_TILED and long > max(_LONG_SIDE, _LONG_RATIO * short):
        tiles = [encoded(tile) for tile in _tiles(picture)]
        direction = phrase("downwards" if picture.height == long else "rightwards")
        how = model_note("image_tiled", format=form, before=before, count=len(tiles), direction=direction)
        return Converted(tiles=tiles, remarks=(how, *remarks))
    picture.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE), Resampling.LANCZOS)
    size = "{}×{}".format(*picture.size)
    what = phrase("image_scaled" if is_scaled else "image", format=form, before=before, size=size)
    if min(picture.size) < MIN_IMAGE_SIDE:
        picture = _large_enough(picture)
        remarks.append(phrase("image_enlarged", size="{}×{}".format(*picture.size)))
    return Converted(contents=Contents(pages), image=encoded(picture), remarks=(what, *remarks))


def _tiles(picture: "Pixels") -> Iterator["Pixels"]:
    """All of one size, along its long side."""
    from PIL.Image import Resampling

    scale = min(1, _TILE_WIDTH / min(picture.size))
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale)), Resampling.LANCZOS)
    short, long = sorted(picture.size)
    count = math.ceil((long - _TILE_OVERLAP) / (MAX_IMAGE_SIDE - _TILE_OVERLAP))
    length = math.ceil((long - _TILE_OVERLAP) / count) + _TILE_OVERLAP
    for index in range(count):
        start = (long - length) * index // max(1, count - 1)
        stop = start + length
        yield picture.crop((0, start, short, stop) if picture.height == long else (start, 0, stop, short))


def _stretched(picture: "Pixels") -> "Pixels":
    """An instrument uses only a small part of its range of numbers, and its picture would be all black or all white."""
    levels = picture.convert("F")
    darkest, lightest = cast(tuple[float, float], levels.getextrema())
    gain = 255 / ((lightest - darkest) or 1)
    return levels.point(lambda level: (level - darkest) * gain).convert("L")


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
