import io
import random
import struct
import sys
import zlib

import pytest
from helpers import expand, fates, only, write
from PIL import Image
from producers import image, saved
from provider_types import check_messages

import atref


def opened(source):
    return Image.open(io.BytesIO(source.image.data))


@pytest.mark.parametrize(
    ("form", "mode", "sent_as"),
    [
        *(("PNG", mode, "PNG") for mode in ("RGB", "RGBA", "L", "LA", "P", "1", "I;16")),
        *(("JPEG", mode, "JPEG") for mode in ("RGB", "L", "CMYK")),
        ("GIF", "P", "PNG"),
        ("WEBP", "RGBA", "PNG"),
    ],
)
def test_the_type_comes_from_the_bytes_and_a_large_image_is_scaled(root, form, mode, sent_as):
    write(root, {"shot.txt": image((3136, 200), form, mode, 0)})
    source = only("@shot.txt")
    assert (source.kind, source.status, source.image.media_type) == ("image", "whole", f"image/{sent_as.lower()}")
    assert (opened(source).format, opened(source).size) == (sent_as, (1568, 100))
    assert "scaled from 3136×200 to 1568×100" in source.message


def test_sixteen_bit_greys_keep_their_shade(root):
    write(root, {"scan.png": image(mode="I;16", colour=0x8080)})
    assert opened(only("@scan.png")).getpixel((0, 0)) == 0x80


def test_a_photo_is_turned_upright_and_loses_its_exif(root):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "camera-maker"})
    write(root, {"photo.jpg": image((80, 40), "JPEG", exif=exif)})
    source = only("@photo.jpg")
    assert opened(source).size == (40, 80)
    assert b"camera-maker" not in source.image.data
    assert "turned upright" in source.message


def test_an_animation_sends_its_first_frame(root):
    frames = [Image.new("RGB", (8, 8), colour) for colour in ("red", "blue")]
    write(root, {"demo.gif": saved(frames[0], "GIF", save_all=True, append_images=frames[1:])})
    source = only("@demo.gif")
    assert opened(source).getpixel((0, 0)) == (255, 0, 0)
    assert "first frame" in source.message


def test_noise_too_large_as_png_goes_as_jpeg(root):
    noise = Image.frombytes("RGBA", (1500, 1500), random.Random(0).randbytes(1500 * 1500 * 4))
    write(root, {"noise.png": saved(noise, "PNG", compress_level=0)})
    sent = only("@noise.png").image
    assert sent.media_type == "image/jpeg"
    assert len(sent.data) * 4 / 3 < 5_000_000


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_truncated_image_never_reaches_a_provider(root, form):
    whole = saved(Image.effect_noise((200, 200), 50), form)
    write(root, {"shot": whole[: len(whole) // 2]})
    result = expand("@shot")
    assert [(one.kind, one.reason, one.image) for one in result.sources] == [("image", "unreadable", None)]
    assert all(isinstance(message["content"], str) for message in result.messages("openai"))


@pytest.mark.parametrize("form", ["BMP", "TIFF", "AVIF"])
def test_a_format_that_cannot_be_sent_is_refused_by_name(root, form):
    write(root, {"shot": image(form=form)})
    assert (only("@shot").reason, only("@shot").message.split()[0]) == ("unsupported", form)
    assert only("@shot", mode="auto").status == "marker"


def test_pixels_are_counted_before_decoding(root):
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    small = image()
    write(root, {"bomb.png": small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]})
    assert (only("@bomb.png").reason, "60000×60000" in only("@bomb.png").message) == ("too_large", True)
    with (root / "bomb.png").open("wb") as file:
        file.write(small)
        file.truncate(31 << 20)
    assert "limit 30 MB" in only("@bomb.png").message


@pytest.mark.parametrize("api", ["openai", "openai-responses", "anthropic", "gemini"])
def test_images_become_parts_and_are_charged_to_the_budget(root, api):
    write(root, {"a.png": image((1000, 1000)), "b.png": image((1000, 1000), colour="blue")})
    result = expand("@a.png @b.png", budget=2000)
    assert fates(result) == ["a.png: whole", "b.png: dropped"]
    assert 1296 < result.budget.used < 1400
    ours, _ = messages = result.messages(api)
    assert len(ours.get("content") or ours["parts"]) == 2
    check_messages(api, messages)


def test_where_images_cannot_go_the_receipt_says_so(root, cli):
    write(root, {"a.png": image(), "logo.svg": "<svg/>"})
    assert fates(expand("@a.png @logo.svg", images=False)) == ["a.png: unsupported", "logo.svg: whole"]
    assert only("@a.png:1-5").reason == "unsupported"
    assert "carry no image" in cli("expand", "@a.png")[2]
    assert "data:image/png;base64," in cli("expand", "@stdin", "--format", "openai", stdin=image())[1]
    with pytest.raises(atref.Refusal, match="no text to read"):
        atref.Workspace().read("a.png")


def test_an_image_by_url_whatever_its_content_type(root, serve):
    server = serve({"/x": (200, {"Content-Type": "application/octet-stream"}, image(form="WEBP"))})
    source = only(f"@{server.url}/x", allow_hosts=[server.host])
    assert (source.kind, opened(source).size) == ("image", (64, 48))


def test_a_changed_image_is_not_taken_for_seen(root):
    write(root, {"a.png": image()})
    seen = {only("@a.png").sha256}
    (again,) = atref.expand("@a.png", seen=seen).sources
    assert (again.status, again.reason, again.image) == ("marker", "unchanged", None)
    write(root, {"a.png": image(colour="blue")})
    assert atref.expand("@a.png", seen=seen).sources[0].image


def test_without_the_extra(root, monkeypatch):
    write(root, {"a.png": image()})
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert (only("@a.png").reason, "pip install '.[images]'" in only("@a.png").message) == ("missing_extra", True)
