"""The folder that keeps downloads, and whatever the harness caches."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """`LEAFBOARD_CACHE`, else the user's cache folder."""
    chosen = os.environ.get("LEAFBOARD_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("leafboard")
