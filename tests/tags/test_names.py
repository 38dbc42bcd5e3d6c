"""Tags, queries and the registry, apart from any actor."""

import copy
import pickle

import pytest

import gas
from gas import Tag, all_of, any_of, none_of


@pytest.mark.parametrize(
    ("held", "asked", "matches"),
    [
        ("A.B.C", "A.B.C", True),
        ("A.B.C", "A.B", True),
        ("A.B.C", "a", True),
        ("A.B", "A.B.C", False),
        ("A.Bc", "A.B", False),
        ("A.B", "B", False),
    ],
)
def test_a_tag_matches_itself_and_its_parents(held, asked, matches):
    assert Tag(held).matches(asked) is matches
    assert all_of(asked).matches(held) is matches


def test_an_exact_match_ignores_parents():
    assert Tag("A.B").matches("a.b", exact=True)
    assert not Tag("A.B").matches("A", exact=True)
    assert not any_of("A", exact=True).matches("A.B")


def test_a_tag_ignores_case_and_keeps_its_spelling():
    tag = Tag("State.Stunned")
    assert tag.matches("STATE.stunned", exact=True)
    assert "State.Stunned" in {tag}
    assert gas.Effect("e", tags=tag, apply_if=tag) == gas.Effect("e", tags=tag.lower(), apply_if=tag.upper())
    assert (str(tag), str(tag.parent), tag.parent.parent) == ("State.Stunned", "State", None)


def test_a_tag_can_be_copied_and_pickled():
    for twin in (copy.deepcopy(Tag("A.B")), pickle.loads(pickle.dumps(Tag("A.B")))):
        assert twin.matches("a")


@pytest.mark.parametrize(
    "name",
    ["", ".", "A.", ".A", "A..B", "A. B", " A", "A,B", "A\n", 'A"', "x" * 257, "a." * 32 + "a", None, 3],
)
def test_a_malformed_tag_is_refused(name):
    with pytest.raises(gas.DefinitionError):
        Tag(name)


@pytest.mark.parametrize(
    ("held", "matches"),
    [(["A", "B"], True), (["A.X", "C"], True), (["A"], False), (["B"], False), (["A", "B", "D.X"], False)],
)
def test_queries_nest(held, matches):
    assert all_of("A", any_of("B", "C"), none_of("D", "E")).matches(held) is matches


def test_of_no_terms_all_and_none_hold_and_any_does_not():
    assert [query().matches("A") for query in (all_of, none_of, any_of)] == [True, True, False]


def test_a_query_prints_as_it_was_written():
    query = all_of("A.B", none_of(["C", "D"], exact=True))
    assert str(query) == "all_of('A.B', none_of('C', 'D', exact=True))"


def test_a_query_refuses_what_is_no_tag():
    with pytest.raises(gas.DefinitionError):
        any_of("A", 3)


def test_a_registry_holds_each_tag_and_parent_in_its_first_spelling():
    registry = gas.TagRegistry(["State.Stunned", "STATE.Wet"], comments={"state.wet": "Conducts"})
    assert [str(tag) for tag in registry] == ["State", "State.Stunned", "State.Wet"]
    assert ("state" in registry, "Wet" in registry, len(registry)) == (True, False, 3)
    assert registry.comment("State.Wet") == "Conducts"


def test_a_registry_follows_a_chain_of_renames():
    assert gas.TagRegistry("C", redirects={"A": "B", "B": "C"}).resolve("a") == "C"


def test_renames_that_loop_are_refused():
    with pytest.raises(gas.DefinitionError, match="A -> B -> A"):
        gas.TagRegistry(redirects={"A": "B", "B": "A"})


def test_a_rename_to_an_unknown_tag_names_both():
    with pytest.raises(gas.DefinitionError, match=r"'New'.*'Old'"):
        gas.TagRegistry("A", redirects={"Old": "New"}).resolve("Old")
