"""The audit in words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from leafboard.report.terminal import listed, percent
from leafboard_datasets.names import counted


class Finding(NamedTuple):
    """A sentence, and whether it tells of a leak that is still open."""

    text: str
    warning: bool


def findings(facts: dict[str, Any]) -> Iterator[Finding]:
    """What the audit of a dataset found, from that dataset's facts."""
    audit = facts["audit"]
    if audit["identical"]:
        yield _copies(audit["identical"], "identical samples")
    if flipped := audit.get("flipped"):
        yield _copies(flipped, "copies that were flipped, turned or saved again")
    if audit["near_copies"]:
        yield _near(audit["near_copies"], audit["near_copy_share"], facts)
    if not (audit["identical"] or flipped or audit["near_copies"]):
        yield Finding("No identical samples and no near-copies.", False)
    if cut := audit["groups_cut_by_split"]:
        yield Finding(
            f"The given split cuts through {counted(len(cut), 'group')} ({listed(cut, 3)}), so its "
            "scores are probably too high. --protocol kfold keeps groups whole.",
            True,
        )
    if ccr := audit["ridge_ccr"]:
        gain = ccr["by_row"] - ccr["by_group"]
        effect = f"flattered it by {percent(gain)} points" if gain > 0 else "not flattered it"
        yield Finding(
            f"A ridge classifier scores {percent(ccr['by_group'])}% by group. Splitting rows at "
            f"random would have {effect} ({percent(ccr['by_row'])}%).",
            False,
        )


def _copies(sets: list[dict[str, Any]], kind: str) -> Finding:
    faults = _faults(
        sets, crosses_split="cut by the given split", labels_differ="with conflicting labels"
    )
    kept = "" if any(s["crosses_split"] for s in sets) else " No split separates them."
    count = counted(len(sets), "set")
    return Finding(f"{count} of {kind} ({_examples(sets)}){faults}.{kept}", bool(faults))


def _near(pairs: list[dict[str, Any]], share: float, facts: dict[str, Any]) -> Finding:
    text = (
        f"{counted(len(pairs), 'pair')} of near-copies, {percent(share)}% of the samples "
        f"({_examples(pairs)})"
    )
    faults = _faults(
        pairs,
        groups_differ="in different groups",
        crosses_split="cut by the given split",
        labels_differ="with conflicting labels",
    )
    if not facts["groups"]:
        advice = "If they are scans of one specimen, name its column with --group."
        if facts.get("photographs"):
            advice = "The scores are probably too high: put each leaf's copies in a subfolder."
        return Finding(f"{text}{faults}. {advice}", True)
    return Finding(f"{text}{faults or ', each within one group'}.", bool(faults))


def _faults(sets: list[dict[str, Any]], **wording: str) -> str:
    counts = {words: sum(s[fault] for s in sets) for fault, words in wording.items()}
    said = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return f": {said}" if said else ""


def _examples(sets: list[dict[str, Any]]) -> str:
    worst_first = sorted(sets, key=lambda s: -sum(value is True for value in s.values()))
    shown = "; ".join(listed(s.get("files", s["samples"]), 4) for s in worst_first[:2])
    shown = shown if "files" in sets[0] else f"samples {shown}"
    return shown if len(sets) <= 2 else f"such as {shown}"
