import json

from gas._effect_files.reader import schema


def test_the_schema_is_printed(command):
    status, out, _ = command("schema")
    assert (status, json.loads(out)) == (0, schema())


def test_it_is_written_with_the_line_that_an_editor_needs(command, tmp_path):
    status, out, _ = command("schema", "--out", "effects.schema.json")
    assert (status, out.splitlines()[-1]) == (0, "#:schema ./effects.schema.json")
    assert json.loads((tmp_path / "effects.schema.json").read_bytes()) == schema()


def test_it_is_never_written_over_a_file_of_effects(command, tmp_path):
    (tmp_path / "effects.toml").write_text("[effects.burn]")
    assert command("schema", "--out", "effects.toml")[0] == 2
    assert (tmp_path / "effects.toml").read_text() == "[effects.burn]"


def test_a_folder_that_is_not_there_is_reported(command):
    status, _, errors = command("schema", "--out", "nowhere/effects.json")
    assert (status, "cannot be written" in errors) == (2, True)
