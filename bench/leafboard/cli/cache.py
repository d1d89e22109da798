"""`leafboard cache`."""

from typing import Annotated

import typer

from leafboard.cli.common import command


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete what it holds.")] = False,
) -> None:
    """Show or clear the cache of finished trials, compiled networks and feature maps.

    LEAFBOARD_CACHE names another folder for it.
    """
    with command():
        from leafboard.store.cache import contents
        from leafboard_datasets.cache import cache_folder
        from leafboard_datasets.names import counted

        typer.echo(cache_folder())
        nouns = {"trials": "trial", "compiled": "compiled program", "maps": "feature map"}
        for part, files in contents().items():
            size = sum(file.stat().st_size for file in files) / 1e6
            for file in files if clear else ():
                file.unlink(missing_ok=True)
            verb = "Deleted " if clear else ""
            typer.echo(f"{verb}{counted(len(files), nouns[part])}, {size:.1f} MB")
