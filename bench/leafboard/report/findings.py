"""The audit in words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from leafboard.audit.precautions import RUNS
from leafboard.console.terminal import percent
from leafboard_datasets import counted, listed, quoted

# Fewer copies than this, as a share of the samples, cannot move a verdict.
_NOTABLE_SHARE = 0.02
_MOST_SCANS_NAMED = 8


class Finding(NamedTuple):
    """A sentence, and whether the user should act on it."""

    text: str
    warning: bool


def findings(facts: dict[str, Any]) -> Iterator[Finding]:
    """What the audit of a dataset found, from that dataset's facts."""
    audit = facts["audit"]
    if facts["grouped_by"] == RUNS:
        yield Finding(
            "Neighbouring samples are more alike than chance allows, as scans of one plant are. So "
            f"{facts['groups']:,} {RUNS} are the groups. If you know the plants, name them with "
            "--group; --group none shuffles the samples.",
            False,
        )
    if scans := audit["ruined_scans"]:
        yield _ruined(scans, audit["screened"])
    if audit["identical"]:
        yield _copies(audit["identical"], "identical samples")
    if audit["flipped"]:
        yield _copies(audit["flipped"], "copies that were flipped, turned or saved again")
    if audit["near_copies"]:
        yield _near(facts)
    if not (audit["identical"] or audit["flipped"] or audit["near_copies"]):
        yield Finding("No identical samples and no near-copies.", False)
    if cut := audit["groups_cut_by_split"]:
        yield Finding(
            f"The given split cuts through {counted(len(cut), 'group')} ({listed(cut, 3)}), so its "
            "scores are probably too high. --protocol kfold keeps groups whole.",
            True,
        )
    if outer := audit["outer_unit"]:
        yield Finding(f"The splits cut through {_outer(outer)}. {_way_out(facts)}", True)
    elif ccr := audit["ridge_ccr"]:
        yield Finding(
            f"A ridge classifier scores {percent(ccr['by_group'])}% with whole groups held out, "
            f"and {percent(ccr['by_row'])}% with the samples shuffled.",
            False,
        )


def open_leaks(facts: dict[str, Any]) -> Iterator[str]:
    """Each reason to think that the scores are too high, as a clause for the verdict."""
    audit = facts["audit"]
    if outer := audit["outer_unit"]:
        yield f"the splits cut through {_outer(outer)}"
    if cut := audit["groups_cut_by_split"]:
        yield f"the given split cuts through {counted(len(cut), 'group')}"
    if single := audit["classes_of_one_unit"]:
        names = listed([quoted(name) for name in single], 4)
        yield f"all the samples of {names} have one value of {facts['grouped_by']}"
    parted = [s for s in (*audit["identical"], *audit["flipped"]) if s["crosses_split"]]
    parted += [pair for pair in audit["near_copies"] if _may_be_parted(pair, facts)]
    count = len({sample for copies in parted for sample in copies["samples"]})
    if count >= _NOTABLE_SHARE * facts["samples"] and not (outer or cut):
        yield f"a split can separate {counted(count, 'sample')} from their copies or near-copies"


def _outer(outer: dict[str, Any]) -> str:
    unit = outer["unit"]
    what = f"{unit}, which are alike" if unit == RUNS else f"the {outer['count']:,} units of {unit}"
    if "probe" not in outer:
        return what
    return (
        f"{what} (a {outer['probe']} classifier scores {percent(outer['cut'])}% that way, and "
        f"{percent(outer['whole'])}% with those held out whole)"
    )


def _way_out(facts: dict[str, Any]) -> str:
    if facts["split"] and facts.get("protocol", "given") in ("given", "fixed-test"):
        return "With --split none, leafboard makes its own folds."
    if facts["audit"]["outer_unit"]["unit"] == RUNS:
        return "Without --group or --no-safeguards, they stay together."
    return "To test on new ones, make that the group."


def _ruined(scans: list[dict[str, Any]], screened: bool) -> Finding:
    named = [f"{scan['place']} ({scan['fault']})" for scan in scans]
    done = "Training leaves such scans out, but they are still tested. " * screened
    return Finding(
        f"{counted(len(scans), 'scan')} may be ruined: {listed(named, _MOST_SCANS_NAMED)}. "
        f"{done}Delete any that you know to be faulty.",
        True,
    )


def _copies(sets: list[dict[str, Any]], kind: str) -> Finding:
    faults = _faults(
        sets, crosses_split="cut by the given split", labels_differ="with conflicting labels"
    )
    kept = "" if any(s["crosses_split"] for s in sets) else " No split separates them."
    count = counted(len(sets), "set")
    return Finding(f"{count} of {kind} ({_examples(sets)}){faults}.{kept}", bool(faults))


def _near(facts: dict[str, Any]) -> Finding:
    pairs, share = facts["audit"]["near_copies"], facts["audit"]["near_copy_share"]
    faults = _faults(
        pairs,
        groups_differ="in different groups",
        crosses_split="cut by the given split",
        labels_differ="with conflicting labels",
    )
    parted = any(_may_be_parted(pair, facts) for pair in pairs)
    strays = any(pair["groups_differ"] and pair["labels_differ"] for pair in pairs)
    kept = f"No split separates {'a pair of one class' if strays else 'them'}."
    kept = "A split can separate them." if parted else kept
    return Finding(
        f"{counted(len(pairs), 'pair')} of near-copies, {percent(share)}% of the samples "
        f"({_examples(pairs)}){faults}. {kept}",
        parted or any(pair["labels_differ"] for pair in pairs),
    )


def _may_be_parted(pair: dict[str, Any], facts: dict[str, Any]) -> bool:
    loose = not facts["audit"]["near_copies_together"] and facts.get("protocol") != "given"
    return bool(pair["crosses_split"] or (loose and (pair["groups_differ"] or not facts["groups"])))


def _faults(sets: list[dict[str, Any]], **wording: str) -> str:
    counts = {words: sum(s[fault] for s in sets) for fault, words in wording.items()}
    said = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return f": {said}" if said else ""


def _examples(sets: list[dict[str, Any]]) -> str:
    worst_first = sorted(sets, key=lambda s: -sum(value is True for value in s.values()))
    shown = "; ".join(listed(s.get("files", s["samples"]), 4) for s in worst_first[:2])
    shown = shown if "files" in sets[0] else f"samples {shown}"
    return shown if len(sets) <= 2 else f"such as {shown}"
