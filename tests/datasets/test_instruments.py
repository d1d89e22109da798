import struct
import sys

import numpy as np
import pandas as pd
import pytest
import spc_io

from leafboard_datasets import load
from leafboard_datasets.readers.folders import tree as folder
from leafboard_datasets.readers.instruments import formats

AXIS = np.arange(400.0, 480, 10)
SPECTRUM = np.arange(1, 9) / 16


def sed(values=SPECTRUM, axis=AXIS, title="Reflect. %"):
    rows = "".join(f" {x}\t {100 * y}\r\n" for x, y in zip(axis, values, strict=True))
    return f"Channels: {len(axis)}\r\nData:\r\nWvl\t{title}\r\n{rows}".encode()


def sig(values=SPECTRUM, axis=AXIS):
    rows = "".join(f"{x}  9.0  3.0  {100 * y}\n" for x, y in zip(axis, values, strict=True))
    return f"/*** Spectra Vista SIG Data ***/\ndata= \n{rows}".encode()


def asd(white=True):
    header = bytearray(b"as7".ljust(484, b"\0"))
    struct.pack_into("<ffB4xH", header, 191, 400, 10, 2, len(AXIS))
    reference = struct.pack("<h16xH5s", -white, 5, b"panel") + np.full(len(AXIS), 64.0).tobytes()
    return bytes(header) + (64 * SPECTRUM).tobytes() + reference


def jcamp():
    facts = "TITLE=leaf XUNITS=NANOMETERS YUNITS=REFLECTANCE YFACTOR=0.0625 FIRSTX=470 LASTX=400"
    lines = [f"##{fact}" for fact in f"{facts} NPOINTS=8 XYDATA=(X++(Y..Y))".split()]
    return "\n".join([*lines, "470 8 7 6 5", "430 4 3 2 1", "##END="]).encode()


def spc(spectra=(SPECTRUM,)):
    file = spc_io.SPC(xarray=AXIS, xtype="XNMETR", ytype="YREFLEC")
    for i, values in enumerate(spectra):
        file.add_subfile(yarray=values, z=float(i))
    return file.to_spc_raw().to_bytes()


def spc_of_integers():
    header = struct.pack("<4BIddI2B", 0, 0x4B, 0, 2, len(AXIS), 400, 470, 1, 3, 129)
    return header.ljust(512 + 32, b"\0") + (SPECTRUM * 2**30).astype("<i4").tobytes()


def opus():
    def parameter(name, kind, value):
        return struct.pack("<4shh", name, kind, len(value) // 2) + value

    numbers = {b"FXV": 470, b"LXV": 400, b"CSF": 1, b"MXY": 0.5, b"MNY": 0.0625}
    status = b"".join(parameter(n, 1, struct.pack("<d", v)) for n, v in numbers.items())
    status += b"".join(parameter(n, 0, struct.pack("<i", v)) for n, v in ((b"NPT", 8), (b"DPF", 1)))
    status += parameter(b"DXU", 3, b"WN\0\0") + parameter(b"END", 0, b"")
    blocks = [(0x3400, 12, 24), (0x101F, len(status) // 4, 72), (0x100F, 8, 72 + len(status))]
    directory = b"".join(struct.pack("<3i", *block) for block in blocks).ljust(48, b"\0")
    header = b"\n\n\xfe\xfe" + struct.pack("<d3i", 920622, 24, 4, 3)
    return header + directory + status + SPECTRUM[::-1].astype("<f4").tobytes()


FILES = {
    "a.sed": sed,
    "comma.SED": lambda: sed(title="Reflect %").replace(b".", b","),
    "fraction.sed": lambda: sed(SPECTRUM / 100, title="Reflect. [1.0]"),
    "a.sig": sig,
    "a.asd": asd,
    "a.jdx": jcamp,
    "a.spc": spc,
    "integers.spc": spc_of_integers,
    "a.1": opus,
    "ratio.sed": lambda: sed(title="Tgt./Ref. %"),
}


@pytest.fixture
def tree(tmp_path):
    """Write files below one folder, each a spectrum of its own unless it is given."""

    def write(names, given=None):
        files = {name: sed(SPECTRUM + i) for i, name in enumerate(names.split())} | (given or {})
        for name, content in files.items():
            (tmp_path / "scans" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "scans" / name).write_bytes(content)
        return tmp_path / "scans"

    return write


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_spectrum(name, save):
    dataset = load(save(FILES[name](), name), labelled=False)
    np.testing.assert_allclose(dataset.X, [SPECTRUM], rtol=1e-12)
    assert dataset.axis.tolist() == AXIS.tolist()


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_named(name, save, refusal, capsys):
    whole = FILES[name]()
    for damaged in (whole[: len(whole) * 7 // 8], b"", np.random.default_rng(0).bytes(2000)):
        assert f"{name} is cut short, corrupt" in refusal(save(damaged, name), labelled=False)
    assert not capsys.readouterr().out


@pytest.mark.parametrize(("name", "content"), [("a.000", asd), ("a.0000", opus), ("a.txt", jcamp)])
def test_a_format_is_known_by_its_content(name, content, save):
    np.testing.assert_allclose(load(save(content(), name), labelled=False).X, [SPECTRUM])


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [
        ("a.spa", b"Spectral Data File", "Thermo OMNIC"),
        ("a.sp", b"PEPE2D", "PerkinElmer"),
        ("a.wdf", b"WDF1", "Renishaw"),
        ("a.spc", b"\0M", "old (0x4D) layout"),
    ],
)
def test_a_format_that_is_not_read_is_named_with_an_export(name, start, words, save, refusal):
    message = refusal(save(start.ljust(600, b"\0"), name))
    assert (words in message, "Export it" in message, "corrupt" in message) == (True, True, False)


def test_counts_do_not_depend_on_the_exposure(save):
    def counts(time, gains):
        file = bytearray(asd(white=False))
        struct.pack_into("<I", file, 390, time)
        struct.pack_into("<2H4x2f", file, 436, *gains, 420, 450)
        exposure = np.repeat([time, 2048 / gains[0], 2048 / gains[1]], [3, 3, 2])
        file[484:548] = (SPECTRUM * exposure).tobytes()
        return load(save(bytes(file), "a.asd"), labelled=False).X[0]

    np.testing.assert_allclose([counts(17, (16, 32)), counts(68, (500, 9))], [SPECTRUM] * 2)


@pytest.mark.parametrize(
    "table",
    [
        "1 100 110 120 120\n5 120 -5 1.5E+1",
        "1+100+110+120+120+120-5+15",
        "1A00A10A20U\n6eA5",
        "1A00J0T%T\n5A20j25K0\n7A5",
        "1A00J0J0A20T $$ a remark\n6eK0",
    ],
)
def test_every_jcamp_compression_gives_the_same_values(table, save):
    facts = "##TITLE=a\n##FIRSTX=1\n##LASTX=7\n##NPOINTS=7\n##YFACTOR= 2 $$ scale\n"
    file = save(f"{facts}##XYDATA=(X++(Y..Y))\n{table}\n##END=\n\x1a", "a.dx")
    assert load(file, labelled=False).X.tolist() == [[200, 220, 240, 240, 240, -10, 30]]


@pytest.mark.parametrize("line", ["{}.5, {}.25", "{},5, {},25", "{}.5,{}.25;"])
def test_jcamp_points_with_either_mark_and_without_the_dark_and_reference(line, save):
    def block(title, level):
        points = "\n".join(line.format(400 + i, level) for i in range(3))
        return f"##TITLE= {title} SPECTRUM\n##NPOINTS=3\n##XYPOINTS=(XY..XY)\n{points}\n##END=\n"

    blocks = block("PROCESSED", 6) + block("DARK", 1) + block("REFERENCE", 9)
    dataset = load(save(f"##TITLE=a\n##DATA TYPE=LINK\n{blocks}##END=", "a.jdx"), labelled=False)
    assert (dataset.X.tolist(), dataset.axis[0]) == ([[6.25] * 3], 400.5)


def test_a_file_that_is_cut_between_lines_is_named(tree, refusal):
    files = {"a/1.sig": sig(), "a/2.sig": sig(SPECTRUM[:5], AXIS[:5]), "b/1.sig": sig()}
    assert "a/2.sig has only 5 of the 8 bands" in refusal(tree("", files))


def test_a_folder_gives_its_name_and_unit_and_may_wrap_the_classes(tree):
    dataset = load(tree("leaves/dry/1.sed leaves/wet/1.sed"))
    assert (dataset.name, dataset.unit, [*dataset.classes]) == ("scans", "nm", ["dry", "wet"])


def test_a_text_file_cut_inside_its_last_number(save, refusal):
    assert "last line has no end" in refusal(save(sig()[:-4], "a.sig"))


def test_a_sed_file_without_reflectance(save):
    text = "Data:\nWvl\tRad. (Ref.)\tRad. (Target)\n400\t8\t1\n410\t8\t2\n420\t4\t3\n"
    assert load(save(text, "a.sed"), labelled=False).X.tolist() == [[0.125, 0.25, 0.75]]


def test_overlapping_detectors_are_not_interleaved(save):
    axis = [400, 410, 420, 430, 415, 425, 435, 445]
    dataset = load(save(sig(axis=axis), "a.sig"), labelled=False)
    assert dataset.axis.tolist() == [400, 410, 420, 430, 435, 445]
    assert (16 * dataset.X).tolist() == [[1, 2, 3, 4, 7, 8]]
    assert "detectors overlap in a.sig" in dataset.notes[-1]


def test_folders_are_classes_and_subfolders_groups(tree):
    strays = dict.fromkeys([".DS_Store", "dry/._1.sed", "dry/Thumbs.db", "dry/notes.txt"], b"x")
    names = "dry/p1/2.sed dry/p1/10.sed dry/p2/day/1.sed dry/x.sed top.sed wet/p2/1.sed"
    root = tree(names, strays)
    (root / "dry" / "again").symlink_to(root)
    dataset = load(root)
    assert dataset.X[:, 0].astype(int).tolist() == [0, 1, 2, 3, 5]
    assert dataset.labels.tolist() == ["dry"] * 4 + ["wet"]
    assert dataset.groups.tolist() == ["p1", "p1", "p2", "dry/x.sed", "p2"]
    notes = " ".join(dataset.notes)
    assert "1 file that no instrument wrote: dry/notes.txt." in notes
    assert "1 sample without a label: top.sed." in notes
    assert "in several classes are one group: p2." in notes


def test_train_and_test_folders_are_the_split(tree):
    dataset = load(tree("Test/a/1.sed Test/b/1.sed train/a/1.sed train/b/1.sed"))
    assert dataset.split.tolist() == ["test", "test", "train", "train"]
    assert (dataset.labels.tolist(), dataset.groups) == (list("abab"), None)


def test_a_file_of_several_spectra_is_a_group(tree):
    root = tree("", {f"{name}/1.spc": spc([SPECTRUM, SPECTRUM + 1]) for name in "ab"})
    assert load(root).groups.tolist() == ["a/1.spc"] * 2 + ["b/1.spc"] * 2
    assert load(root, group="none").groups is None


def test_differing_axes_are_resampled_to_the_coarsest_in_the_common_range(tree):
    fine = np.arange(413.0, 500, 2)
    dataset = load(tree("", {"a/1.sed": sed(AXIS / 1000), "b/1.sig": sig(fine / 1000, fine)}))
    assert dataset.axis.tolist() == AXIS[2:].tolist()
    np.testing.assert_allclose(dataset.X, [AXIS[2:] / 1000] * 2)
    assert "6 bands in the common range, 420 to 470" in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"b/1.sed": sed(axis=AXIS + 500)}, "a/1.sed ends at 470 and b/1.sed starts at 900"),
        ({"b/1.asd": asd(white=False)}, "(a/1.sed) with counts against nm (b/1.asd)"),
        ({"b/1.sed": b"Data:"}, "b/1.sed is cut short"),
        ({"b/1.sed": sed(SPECTRUM * np.inf)}, 'b/1.sed, column "400": "inf"'),
    ],
)
def test_a_file_that_does_not_fit_is_named(other, cause, tree, refusal):
    assert cause in refusal(tree("a/1.sed", other))


@pytest.mark.parametrize(("sep", "header"), [(",", "path"), (";", "File name"), ("\t", "PATH")])
def test_a_manifest_gives_what_the_folders_give(sep, header, tree, save):
    paths = "dry/one/a.sed dry/two/a.sed wet/one/b.sed wet/six/a.sed"
    expected = load(tree(paths))
    rows = {"Kind": expected.labels, header: [f"scans\\{path}" for path in paths.split()]}
    text = pd.DataFrame(rows | {"group": expected.groups}).to_csv(index=False, sep=sep)
    assert load(save("June\n" + text), label="Kind").fingerprint == expected.fingerprint


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("scans/b.sig", 'row 3 names "scans/b.sig", and there is no such file. Did you mean'),
        ("scans/../scans/a.sed", "row 3 names the same file as row 2"),
        ("", "row 3 has no path"),
        ("leaves.csv", "leaves.csv is not an instrument file"),
    ],
)
def test_a_bad_row_of_a_manifest(last, cause, tree, save, refusal):
    tree("a.sed b.sed")
    assert cause in refusal(save(f"path,label\nscans/a.sed,dry\n{last},wet\n"))


@pytest.mark.parametrize(
    "text",
    [
        "file,label,ndvi,pri\n1.asd,a,0.5,0.1\n2.asd,b,0.6,0.2\n",
        "path,label,ndvi,pri\n1.jpg,a,0.5,0.1\n2.jpg,b,0.6,0.2\n",
        "path,label,400,410,420\n1.asd,a,0.5,0.1,0\n2.asd,b,0.6,0.2,0\n",
        "File,\nJune.asd,\nid,label,400,410,420\n1.asd,a,0.5,0.1,0\n2.asd,b,0.6,0.2,0\n",
    ],
)
def test_a_table_that_names_the_files_it_came_from_is_no_manifest(text, save):
    assert load(save(text)).X[:, :2].tolist() == [[0.5, 0.1], [0.6, 0.2]]


def test_refusals_give_the_way_out(tree, save, refusal, monkeypatch):
    assert "a folder for each class" in refusal(root := tree("1.sed 2.sed"))
    monkeypatch.setitem(sys.modules, "spc_io", None)
    assert 'pip install ".[instruments]"' in refusal(save(b"\0K", "a.spc"))
    monkeypatch.setattr(formats, "MAX_BYTES", 10)
    assert "1.sed is larger than the limit" in refusal(root)
    monkeypatch.setattr(folder, "MAX_FILES", 1)
    assert "the limit of 1 files" in refusal(root)
