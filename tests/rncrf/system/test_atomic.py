import pytest

from rncrf.system.atomic import written_whole


def write(path, text, as_folder):
    if as_folder:
        path.mkdir()
        path /= text
    path.write_text(text)


def contents(folder):
    return [path.read_text() for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("as_folder", [False, True])
def test_the_target_is_replaced_whole_or_left_as_it_was(tmp_path, as_folder):
    def replace_with(text, error=None):
        with written_whole(tmp_path / "target") as partial:
            write(partial, text, as_folder)
            if error:
                raise error

    replace_with("first")
    with pytest.raises(KeyboardInterrupt):
        replace_with("half", KeyboardInterrupt)
    assert contents(tmp_path) == ["first"]
    replace_with("second")
    assert contents(tmp_path) == ["second"]
    assert [path.name for path in tmp_path.iterdir()] == ["target"]
