"""The arguments of `leafboard run` that have a syntax of their own."""

import ast
import re
from collections.abc import Container
from pathlib import Path
from typing import Any

from leafboard.core.errors import StudyError

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def split_sources(
    arguments: list[str], study: str | None, built_in: Container[str]
) -> tuple[list[str] | None, str | None]:
    """The datasets, if any, and the study among the arguments or from its flag."""
    named = [
        a
        for a in arguments
        if a.lower().endswith(".toml") or (a in built_in and not Path(a).exists())
    ]
    studies = named if study is None else [*named, study]
    if len(studies) > 1:
        raise StudyError(f"Give one study, not {studies[0]} and {studies[1]}.")
    return [a for a in arguments if a not in named] or None, next(iter(studies), None)


def parse_settings(assignments: list[str]) -> dict[str, dict[str, Any]]:
    """Settings by model, from each MODEL.PARAM=VALUE."""
    settings: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        match = re.fullmatch(r"\s*([^=]+)\.(\w+)\s*=(.*)", assignment)
        if match is None:
            raise StudyError(
                f'--set "{assignment}" is not MODEL.PARAM=VALUE, as in cnn1.epochs=50.'
            )
        settings.setdefault(match[1], {})[match[2]] = _value(match[3].strip())
    return settings


def parse_merges(merges: list[str]) -> dict[str, str]:
    """The members of each new class, from each NAME=A,B."""
    parts = [merge.partition("=") for merge in merges]
    if bad := [name for name, _, members in parts if not name.strip() or not members.strip()]:
        raise StudyError(f'--merge "{bad[0]}" is not NAME=A,B, as in excess=day1,day2.')
    merged: dict[str, str] = {}
    for name, _, members in parts:
        merged[name.strip()] = f"{merged.get(name.strip(), '')},{members}"
    return merged


def _value(text: str) -> Any:
    """A Python literal, in which words need no quotes: `rbf`, `[none,bands]`."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        if text.startswith("[") and text.endswith("]"):
            return [_value(part.strip()) for part in text[1:-1].split(",")]
        return text
