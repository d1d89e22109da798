"""The `leafboard` command. Each command imports what it needs itself, so `--help` is instant."""

import typer

from leafboard.cli import gate, look, model, run

app = typer.Typer(
    help="Compare classifier families on labelled spectra and leaf photographs.\n\n"
    "Try: leafboard run indian-pines",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command("run")(run.run)
app.command("inspect")(look.inspect)
app.command("list")(look.list_all)
app.command("fit")(model.fit)
app.command("predict")(model.predict)
app.command("report")(run.report)
app.command("baseline")(gate.baseline)
app.command("check")(gate.check)
app.command("cache")(look.cache)
