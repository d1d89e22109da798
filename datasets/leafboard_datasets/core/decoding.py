"""Turn bytes into text."""

import chardet

# A few words among digits are too little to tell more code pages apart.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]


def encoding_of(data: bytes) -> str:
    """Python's name for the encoding of all these bytes."""
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "cp1252"


def decoded(data: bytes) -> str:
    """The bytes as text, as far as they are any."""
    return data.decode(encoding_of(data), "replace")
