import pytest

from leafboard_classifiers import ModelError, create, entries, find

PLUG_IN = """
from sklearn.neighbors import KNeighborsClassifier
from leafboard_classifiers import Entry

class Near(KNeighborsClassifier):
    pass

NEAR = Entry("near", Near, family="classic", settings={"n_neighbors": 2})
"""


def test_by_import_path():
    assert create("sklearn.svm:SVC", C=3).C == 3
    assert find("sklearn.svm:SVC").name == "SVC"


def test_by_file_and_again_after_an_edit(tmp_path):
    path = tmp_path / "my models.py"
    path.write_text(PLUG_IN)
    assert create(f"{path}:Near").n_neighbors == 5
    assert create(f"{path}:NEAR").n_neighbors == 2
    path.write_text(PLUG_IN.replace(": 2", ": 3"))
    assert create(f"{path}:NEAR").n_neighbors == 3


def test_by_entry_point(tmp_path, monkeypatch):
    (tmp_path / "leafy.py").write_text(PLUG_IN)
    (info := tmp_path / "leafy-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: leafy\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[leafboard.classifiers]\nplain = leafy:Near\nknn2 = leafy:NEAR\nbroken = absent:Model\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert {"plain", "knn2", "broken"} <= set(entries())
    assert type(create("plain")).__name__ == "Near"
    assert (find("knn2").name, find("knn2").family, create("knn2").n_neighbors) == (
        "knn2",
        "classic",
        2,
    )
    with pytest.raises(ModelError, match="absent cannot be imported"):
        find("broken")


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("atention-cnn", {}, 'Did you mean "attention-cnn"'),
        ("LDA", {}, 'Did you mean "lda"'),
        ("sklearn.svm:SVM", {}, 'has no "SVM". Did you mean "SV'),
        ("absent.py:Model", {}, 'no file "absent.py"'),
        ("sklearn.svm:SVR", {}, "is a regressor"),
        ("collections:Counter", {}, "not a scikit-learn classifier"),
        ("sklearn.ensemble:VotingClassifier", {}, "cannot be made without arguments"),
        ("cnn1", {"epoch": 3}, 'Did you mean "epochs"'),
        ("cnn1", {"epochs": 0}, "'epochs' parameter"),
        ("gcn", {"levels": (3,)}, "must be divisors of regions=32"),
    ],
)
def test_errors_name_the_cause(name, settings, message):
    with pytest.raises(ModelError, match=message):
        create(name, **settings)


USES_HELPER = "from {} import N\nfrom sklearn.svm import SVC\nclass M(SVC):\n    n = N\n"


def test_an_edited_neighbour_is_read_again(tmp_path):
    (tmp_path / "model.py").write_text(USES_HELPER.format("edited"))
    for n in (12, 1):
        (tmp_path / "edited.py").write_text(f"N = {n}")
        assert create(f"{tmp_path}/model.py:M").n == n


def test_neighbours_of_one_name_are_never_confused(tmp_path):
    for version in ("v1", "v2"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "model.py").write_text(USES_HELPER.format("namesake"))
        (tmp_path / version / "namesake.py").write_text(f"N = {version!r}")
    assert create(f"{tmp_path}/v1/model.py:M").n == "v1"
    with pytest.raises(ModelError, match='neighbour "namesake" has the name of'):
        create(f"{tmp_path}/v2/model.py:M")
