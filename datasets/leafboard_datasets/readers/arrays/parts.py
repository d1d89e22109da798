"""Join arrays that were saved apart for training and testing, such as Xtrain and Xtest."""

import re
from collections import defaultdict

import numpy as np

from leafboard_datasets.core.headers import PARTS
from leafboard_datasets.readers.arrays.variables import Variables, is_real


def with_parts_joined(variables: Variables) -> Variables:
    """Each such set as one array, and each row's part as "split". Without any, the same."""
    sets: dict[str, dict[str, str]] = defaultdict(dict)
    for part, usual in PARTS.items():
        for name in variables:
            if stems := _stems(name, usual):
                # The longest spelling counts: "train" is not "tr" with "ain".
                sets[min(stems, key=len)][part] = name
    sizes = {
        stem: sum(variables[name].size for name in names.values())
        for stem, names in sets.items()
        if len(names) > 1
        and all(variables[n].ndim == 2 and is_real(variables[n]) for n in names.values())
    }
    if not sizes:
        return variables
    main = sets[max(sizes, key=sizes.__getitem__)]
    shapes = np.array([variables[name].shape for name in main.values()])
    if not (same := (shapes == shapes[0]).all(axis=0)).any():
        return variables
    counts = shapes[:, 0 if same[1] else 1]
    joined = dict(variables)
    for stem, names in sets.items():
        arrays = [variables[name].squeeze() for name in names.values()]
        if names.keys() == main.keys():
            arrays = [
                a if a.shape[:1] == (n,) else a.T for a, n in zip(arrays, counts, strict=True)
            ]
            if all(
                a.shape == (n, *arrays[0].shape[1:]) for a, n in zip(arrays, counts, strict=True)
            ):
                joined = {n: array for n, array in joined.items() if n not in names.values()}
                joined[stem or "X"] = np.concatenate(arrays)
    return joined | {"split": np.repeat([*main], counts)}


def _stems(name: str, usual: str) -> list[str]:
    """What is left of a name without a part's spelling at either end."""
    cuts = range(1, len(name) + 1)
    halves = [(name[:i], name[i:]) for i in cuts] + [(name[-i:], name[:-i]) for i in cuts]
    return [rest.strip("_.") for word, rest in halves if re.fullmatch(usual, word.lower())]
