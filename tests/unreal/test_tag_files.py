import sys

import pytest

from gas import unreal
from gas._base.errors import UsageError

SETTINGS = "[/Script/GameplayTags.GameplayTagsSettings]\n"
LIST = "[/Script/GameplayTags.GameplayTagsList]\n"


def tag(name, operator="+", comment=""):
    return f'{operator}GameplayTagList=(Tag="{name}",DevComment="{comment}")\n'


def redirect(old, new, operator="+"):
    return f'{operator}GameplayTagRedirects=(OldTagName="{old}",NewTagName="{new}")\n'


def names(*paths):
    return [str(name) for name in unreal.load_tags(*paths)]


def test_settings_that_mention_tags_do_not_declare_them(write):
    text = rf"""
;METADATA=(Diff=true, UseCommands=true)
{SETTINGS}InvalidTagCharacters="\"\',"
+CommonlyReplicatedTags=State.Running
+GameplayTagTableList=/Game/Tags.Tags
+CategoryRemapping=(BaseCategory="Bags",RemapCategories=("Item.Bag","Item.Belt"))
;{tag("Old")}{tag("State.Stunned")}"""
    assert names(write("Tags.ini", text)) == ["State", "State.Stunned"]


@pytest.mark.parametrize(
    "line",
    [
        'GameplayTagList=(Tag="A.B")',
        '.GameplayTagList=(Tag="A.B",DevComment="",)',
        '  + gameplaytaglist = ( TAG = "A.B" , devcomment = "" ) ; a note',
        "+GameplayTagList=(Tag=A.B,DevComment=)",
        'RestrictedGameplayTagList=(bAllowNonRestrictedChildren=True,Tag="A.B",DevComment="")',
    ],
)
def test_an_entry_may_be_spelt_in_many_ways(write, line):
    assert names(write("TAGS.INI", LIST.upper() + line)) == ["A", "A.B"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_comment_keeps_its_quotes_commas_and_script(write, encoding):
    text = "; 注\n" + LIST + tag("A", comment=r"a \"rare\", (Tag=B); it's 毒 C:\\new\nend")
    tags = unreal.load_tags(write("Tags.ini", text.replace("\n", "\r\n"), encoding))
    assert tags.comment("A") == 'a "rare", (Tag=B); it\'s 毒 C:\\new\nend'


def test_a_repeated_tag_counts_once_and_keeps_its_first_spelling_and_comment(write):
    text = SETTINGS + tag("A.B") + tag("a.b", comment="first") + LIST + tag("A.b", "", "second")
    path = write("Tags.ini", text)
    assert names(path) == ["A", "A.B"]
    assert unreal.load_tags(path).comment("A.B") == "first"


def test_minus_removes_an_entry_and_a_bang_clears_the_list(write):
    text = (
        tag("A") + "!GameplayTagList=ClearArray\n" + tag("B.C") + tag("D") + tag("b.c", "-") + tag("E", "-")
    )
    assert names(write("Tags.ini", SETTINGS + text)) == ["D"]


def test_a_later_file_amends_the_settings_but_a_tag_list_clears_only_itself(write):
    game = write("Game.ini", SETTINGS + tag("A") + tag("B") + LIST + tag("C"))
    plugin = write("Plugin.ini", SETTINGS + tag("B", "-") + LIST + "!GameplayTagList\n" + tag("D"))
    assert names(game, plugin) == ["A", "C", "D"]


def test_redirects_are_followed_to_the_end_of_their_chain(write):
    text = redirect("A", "X") + redirect("A", "X", "-") + redirect("A", "B") + redirect("B", "C") * 2
    tags = unreal.load_tags(write("Tags.ini", SETTINGS + text + redirect("c", "C") + tag("C")))
    assert (len(tags), tags.resolve("a")) == (1, "C")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('+GameplayTagList=(Tag="A",DevComment="cut', "quotes and brackets"),
        ('+GameplayTagList=(Tag="A",DevComment="a "rare" one")', "quotes and brackets"),
        (tag("A").strip() + tag("B"), "quotes and brackets"),
        ("FastReplication=True" + tag("B"), "starts with GameplayTagList="),
        ('+GameplayTagList(Tag="A")', "starts with GameplayTagList="),
        ('+GameplayTagLst=(Tag="A")', "did you mean 'GameplayTagList'"),
        ('+GameplayTagList=(Tag="A",DevComent="")', "did you mean 'DevComment'"),
        ('+GameplayTagList=(Tag="A",tag="B")', "given twice"),
        ('+GameplayTagList=(DevComment="A")', "has no Tag"),
        ('+GameplayTagRedirects=(OldTagName="A")', "has no NewTagName"),
        (tag("A", "@"), "operator '@'"),
        (tag("A..B"), "empty level"),
        ("<<<<<<< HEAD", "Key=Value"),
        (redirect("Old", "Other"), "already redirected to 'New'"),
        (redirect("New", "Old"), "loop: Old -> New -> Old"),
    ],
)
def test_a_bad_line_is_reported_with_its_number(write, refused, line, cause):
    refused(unreal.load_tags, write("Tags.ini", SETTINGS + redirect("Old", "New") + line), cause, 3)


def test_tags_under_a_misspelt_section_are_not_lost_in_silence(write, refused):
    path = write("Tags.ini", "[/Script/GamplayTags.GameplayTagsList]\n" + tag("A"))
    refused(unreal.load_tags, path, "does not read GameplayTagList in this section", 2)


def test_a_tag_section_may_be_empty_but_an_unrelated_file_is_refused(write, refused):
    assert names(write("Tags.ini", SETTINGS)) == []
    path = write("Other/Input.ini", "[/Script/Engine.InputSettings]\nbCapture=True")
    refused(unreal.load_tags, path, "lists no tags", None)
    refused(unreal.load_tags, path.parent, "no .ini file in this folder", None)


def test_a_config_folder_is_read_whole_and_its_other_files_do_no_harm(write, tmp_path):
    write("DefaultGameplayTags.ini", SETTINGS + tag("A"))
    write("Tags/More.INI", LIST + tag("B", ""), "utf-16")
    write("DefaultEngine.ini", "[/Script/Engine.Engine]\nnot a setting\n" + redirect("Old", "B"))
    write("DefaultEditor.ini", '[Mine]\n+MyGameplayTagList=(Tag="C")\n')
    write("DefaultGame.ini", "[Project]\nCompany=Café\n", "cp1252")
    write("DefaultGameplayTags.ini.bak", SETTINGS + tag("D"))
    write(".history/Tags.ini", SETTINGS + tag("E"))
    assert names(tmp_path) == ["A", "B"]
    assert unreal.load_tags(tmp_path).resolve("Old") == "B"


def test_a_tag_file_in_windows_1252_keeps_its_accents(write, tmp_path):
    write("Tags/French.ini", LIST + tag("B", comment="été"), "cp1252")
    assert unreal.load_tags(tmp_path).comment("B") == "été"


@pytest.mark.parametrize("end", ["", "\n"])
def test_an_undecodable_file_in_a_folder_is_reported_only_if_it_lists_tags(write, refused, tmp_path, end):
    write("DefaultGameplayTags.ini", SETTINGS + tag("A"))
    write("DefaultGame.ini", f"[Project]\nCompany=毒、炎{end}", "shift_jis")
    assert names(tmp_path) == ["A"]
    path = write("Tags/Japanese.ini", LIST + tag("B", comment="毒、炎") + end, "shift_jis")
    assert refused(unreal.load_tags, tmp_path, "not UTF-8", None).path == str(path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_linked_folders_are_followed_once(write, tmp_path):
    shared = write("Shared/Tags.ini", LIST + tag("A")).parent
    config = tmp_path / "Config"
    config.mkdir()
    (config / "Tags").symlink_to(shared)
    (config / "Again").symlink_to(config)
    assert names(config) == ["A"]


def test_a_folder_far_larger_than_a_config_folder_is_refused(write, refused, tmp_path, monkeypatch):
    monkeypatch.setattr("gas.unreal.files.MAX_FOLDER_ENTRIES", 1)
    write("Config/Tags.ini", SETTINGS)
    refused(unreal.load_tags, tmp_path, "name the Config folder", None)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Tags.csv", '---,Tag,DevComment\nRow_A,"A.B","One, two"\nRow_C,"C",""'),
        ("Tags.csv", 'Name,TAG,Category,Dev Comment\n0,A.B,x,"One, two"\n1,C\n'),
        ("Tags.txt", "Tag\tDevComment\nA.B\tOne, two\nC\t\nC\t\n"),
        ("Tags.json", '[{"Name": "0", "Tag": "A.B", "DevComment": "One, two"}, {"tag": "C", "More": [{}]}]'),
    ],
)
def test_a_tag_table_lists_its_tag_column_and_not_its_row_names(write, name, text):
    path = write(name, text)
    assert names(path) == ["A", "A.B", "C"]
    assert unreal.load_tags(path).comment("A.B") == "One, two"


@pytest.mark.parametrize(
    ("name", "text", "cause", "line"),
    [
        ("Tags.csv", "---,1,5\nFireball,1,2", "'---,Tag,DevComment'", 1),
        ("Tags.csv", '---,Tag,DevComment\n0,A,"two\nlines"\n1,,Lost', "the row '1' has no Tag", 4),
        ("Tags.csv", "---,Tag,DevComment\n0,A,One, two", "needs quotes", 2),
        ("Tags.json", '[{"Name": "0",\n"Tag": "A."}]', "empty level", 2),
        ("Tags.json", '[{"Name": "0",\n"Tag": ["A"]}]', "holds a list", 2),
    ],
)
def test_a_bad_row_of_a_tag_table_is_reported_with_its_line(write, refused, name, text, cause, line):
    refused(unreal.load_tags, write(name, text), cause, line)


def test_something_that_is_no_path_is_the_callers_fault():
    with pytest.raises(UsageError, match="expected a path"):
        unreal.load_tags(["Tags.ini"])


@pytest.mark.parametrize("above", ["Tags", "Our tags; a draft, by Ann", "# columns: Name,Tag,DevComment"])
def test_a_tag_table_may_have_a_title_and_an_empty_first_column(write, above):
    assert names(write("Tags.csv", f"{above}\n,---,Tag,DevComment\n,0,A,\n,1,B,\n")) == ["A", "B"]
