"""Names, by its first bytes, a file that is neither text nor a document: one to look into, or one to refuse."""

import re
from typing import Literal

from atref._errors import Refusal
from atref._wording import phrase

Container = Literal["gzip", "bzip2", "xz", "zip", "tar", "SQLite"]
COMPRESSIONS = ("gzip", "bzip2", "xz")

_CONTAINERS: dict[Container, bytes] = {
    "gzip": b"\x1f\x8b\x08",
    "xz": b"\xfd7zXZ\0",
    "zip": b"PK\3\4",
    "SQLite": b"SQLite format 3\0",
}
_EMPTY_ZIP = b"PK\5\6"
_TAR_SIGN_AT = 257

# By the key of the advice. These are tried only on what is known not to be text, so a few letters are enough.
_REFUSED = {
    "binary_archive": {
        "7z": rb"7z\xbc\xaf",
        "RAR": rb"Rar!\x1a",
        "Zstandard": rb"\x28\xb5\x2f\xfd",
        "LZ4": rb"\x04\x22\x4d\x18",
        "CAB": rb"MSCF",
        "ar": rb"!<arch>",
        "RPM": rb"\xed\xab\xee\xdb",
        "gzip": rb"\x1f\x8b",
        "bzip2": rb"BZh",
        "xz": rb"\xfd7zXZ",
    },
    "binary_audio": {
        "MP3": rb"ID3|\xff[\xfb\xf3\xf2]",
        "WAV": rb"RIFF.{4}WAVE",
        "FLAC": rb"fLaC",
        "Ogg": rb"OggS",
        "M4A": rb".{4}ftypM4[AB]",
        "AMR": rb"#!AMR",
    },
    "binary_video": {"MP4": rb".{4}(?:ftyp|moov)", "Matroska": rb"\x1a\x45\xdf\xa3", "AVI": rb"RIFF.{4}AVI "},
    "binary_program": {
        "ELF": rb"\x7fELF",
        "Windows": rb"MZ",
        "Mach-O": rb"[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe\0\0\0[\1-\x10]",
        "Java": rb"\xca\xfe\xba\xbe",
        "WebAssembly": rb"\0asm",
        "Python": rb".[\x0c-\x0f]\r\n[\0-\3]\0\0\0",
    },
    "binary_data": {
        "Parquet": rb"PAR1",
        "Arrow": rb"ARROW1",
        "Avro": rb"Obj\x01",
        "HDF5": rb"\x89HDF",
        "NumPy": rb"\x93NUMPY",
        "pickle": rb"\x80[\4\5]\x95",
        "DuckDB": rb".{8}DUCK",
        "Access": rb".{4}Standard (?:Jet|ACE) DB",
        "pcap": rb"\xd4\xc3\xb2\xa1|\x0a\x0d\x0d\x0a",
        "plist": rb"bplist0",
    },
    "binary_picture": {
        "ICO": rb"\0\0\x01\0[\1-\x20]\0",
        "ICNS": rb"icns",
        "DICOM": rb".{128}DICM",
        "DWG": rb"AC10\d\d",
    },
    "binary_font": {"WOFF": rb"wOF[F2]", "OpenType": rb"OTTO|ttcf|\0\x01\0\0\0"},
    "binary_mailbox": {"Outlook": rb"!BDN"},
    # With no byte-order mark, every other byte of Latin text is a NUL.
    "binary_encoding": {"utf-16-le": rb"(?:[\t-~]\0){8}", "utf-16-be": rb"(?:\0[\t-~]){8}"},
}


def container_of(head: bytes) -> Container | None:
    if head.startswith((b"ustar\0", b"ustar  \0"), _TAR_SIGN_AT):
        return "tar"
    if head.startswith(b"BZh") and head.startswith(b"1AY&SY", 4):
        return "bzip2"
    if head.startswith(_EMPTY_ZIP):
        return "zip"
    return next((name for name, signature in _CONTAINERS.items() if head.startswith(signature)), None)


def named(refusal: Refusal, head: bytes) -> Refusal:
    """A refusal as binary that says what the file is, if that can be told."""
    for advice, signatures in _REFUSED.items() if refusal.reason == "binary" else ():
        for name, signature in signatures.items():
            if re.match(signature, head, re.DOTALL):
                return Refusal("binary", phrase(advice, format=name))
    return refusal
