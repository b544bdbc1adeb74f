"""The model of the stub engines: a token is a byte, and an answer is its prompt's checksum and then the alphabet."""

import json
import re
import string
import zlib
from pathlib import Path

from stub_worker import CARD

NAME = "stub"
CONTEXT = 32768
CONTROL = {"<|im_start|>": 256, "<|im_end|>": 257}
CONTROL_NAMES = re.compile(f"({'|'.join(map(re.escape, CONTROL))})")
CHECKSUM_TOKENS = 8


def answer(message: bytes, tokens: int) -> str:
    letters = string.ascii_lowercase * (tokens // 26 + 1)
    return f"{zlib.crc32(message):08x}{letters}"[:tokens]


def tokenize(text: str) -> list[int]:
    ids: list[int] = []
    for part in CONTROL_NAMES.split(text):
        ids += [CONTROL[part]] if part in CONTROL else part.encode()
    return ids


def message_in(ids: list[int]) -> bytes:
    """The first message of a rendered chat."""
    return bytes(ids[ids.index(ord("\n")) + 1 : ids.index(CONTROL["<|im_end|>"])])


def write_files(folder: Path) -> None:
    # Byte-level BPE names a visible byte by itself, and the others by the characters from U+0100 on.
    hidden = [*range(33), *range(127, 161), 173]
    names = (chr(256 + hidden.index(b) if b in hidden else b) for b in range(256))
    vocabulary = {name: byte for byte, name in enumerate(names)}
    files = {
        "tokenizer": {
            "added_tokens": [
                {"id": number, "content": name, "special": True}
                for name, number in CONTROL.items()
            ],
            "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
            "decoder": {"type": "ByteLevel"},
            "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
        },
        "tokenizer_config": {
            "chat_template": CARD["chatTemplate"],
            "eos_token": CARD["eosToken"],
        },
        "config": {"vocab_size": len(vocabulary) + len(CONTROL)},
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
