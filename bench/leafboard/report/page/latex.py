"""A leaderboard as a LaTeX table."""

import re

from leafboard.console.terminal import seconds, shown
from leafboard.core.metrics import METRIC_NAMES
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.summary import describe_protocol

_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}
_BESIDE = ("ccr", "f_score", "auc")
_LONGEST_UNWRAPPED = 22


def escaped(text: str) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(escaped("50% of a_b--c"))
    50\% of a\_b-{}-c
    """
    plain = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return re.sub(r"([-',])(?=\1)", r"\1{}", plain.translate(str.maketrans(_ESCAPES)))


def latex_table(card: Scorecard) -> str:
    """The ranked candidates, for the booktabs package."""
    metric, board = card.standings.metric, card.board.dropna(subset="rank")
    others = [name for name in _BESIDE if name != metric and board[name].notna().any()][-2:]
    header = ["", "Candidate", METRIC_NAMES[metric], r"95\% interval"]
    header += [*(METRIC_NAMES[name] for name in others), "Fit"]
    rows, wraps = [], board["candidate"].str.len().max() > _LONGEST_UNWRAPPED
    for row in board.to_dict("records"):
        value, low, high = (_number(metric, row[metric + end]) for end in ("", "_low", "_high"))
        name = escaped(row["candidate"]) + r"$^{\ast}$" * (row["candidate"] in card.starred)
        name = re.sub(r"(?<=[(,])(?=\w)", r"\\allowbreak ", name) if wraps else name
        score = [rf"\textbf{{{value}}}" if row["rank"] == 1 else value, low and f"{low} to {high}"]
        rates = [_number(other, row[other]) for other in others]
        rows.append([str(row["rank"]), name, *score, *rates, escaped(seconds(row["fit_s"]))])
    names = r">{\raggedright}p{0.3\linewidth}" if wraps else "l"
    caption = escaped(
        f"Classifiers on {card.truth.name}, tested on {describe_protocol(card.truth.facts)}."
    )
    caption += " Rates are in percent."
    caption += r" $^{\ast}$Cannot be told from the best at the 5\% level." * bool(card.starred)
    lines = [
        r"\begin{table}",
        r"  \centering\small\setlength{\tabcolsep}{4pt}",
        rf"  \caption{{{caption}}}",
        rf"  \begin{{tabular}}{{r{names}{'r' * (len(header) - 2)}}}",
        r"    \toprule",
        _line(header),
        r"    \midrule",
        *map(_line, rows),
        r"    \bottomrule",
        r"  \end{tabular}",
        r"\end{table}",
    ]
    needs = rf"% Needs \usepackage{{booktabs{',array' * bool(wraps)}}}"
    if any(ord(character) > 0x17F for character in "".join(lines)):
        needs += ", and for these names XeLaTeX or LuaLaTeX with a font that has them"
    return "\n".join([needs, *lines])


def _number(metric: str, value: float) -> str:
    return shown(metric, value).replace("-", "$-$")


def _line(cells: list[str]) -> str:
    return f"    {' & '.join(cells)} \\\\"
