"""`faceup export --site`, as far as that needs no browser."""

import errno
import re
from pathlib import Path

import pytest

RUN = Path(__file__).parents[1] / "released" / "6642f1d" / "ppo"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_site_is_small_and_names_no_other_host_and_no_path_of_its_owners(cli):
    assert cli("export", RUN, "--site", "site")[0] == 0
    files = contents("site")
    assert sum(map(len, files.values())) < 6_000_000
    texts = b"".join(content for name, content in files.items() if not name.endswith(".bin"))
    assert set(re.findall(rb"https?://[\w./]+", texts)) == {b"http://www.w3.org/2000/svg"}
    assert not any(str(RUN.parent).encode() in content for content in files.values())
    assert not re.search(r'(href|src)="/', Path("site/index.html").read_text("utf-8"))


def test_an_earlier_site_is_replaced_only_when_told_and_then_whole(cli, monkeypatch):
    def write_bytes(path, content, write=Path.write_bytes):
        if path.name.endswith(".bin"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    assert cli("export", "level:1", "--site", "site")[0] == 0
    Path("site/CNAME").write_text("mine")
    before, (earlier,) = contents("site"), Path("site").glob("app-*")
    status, _, error = cli("export", "level:2", "--site", "site")
    assert (status, "--overwrite" in error, contents("site")) == (2, True, before)
    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", write_bytes)
        assert "no space" in cli("export", "level:3", "--site", "site", "--overwrite")[2]
    for flags in ("--js", "site"), ("--onnx", "site/index.html"), ("--js", earlier / "ai"):
        assert cli("export", "expert", *flags, "--overwrite")[0] == 2
    assert contents("site") == before

    assert cli("export", "level:2", "--site", "site", "--overwrite")[0] == 0
    (app,) = Path("site").glob("app-*")
    assert app != earlier
    assert app.name in Path("site/index.html").read_text("utf-8")
    assert Path("site/CNAME").read_text() == "mine"


def test_a_folder_of_another_kind_is_never_written_in(cli):
    Path("index.html").write_text("mine")
    status, _, error = cli("export", "expert", "--site", ".", "--overwrite")
    assert (status, "another --site" in error) == (2, True)
    assert contents(".") == {"index.html": b"mine"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["expert", "--site", "site", "--js", "ai"], "one of --site DIR"),
        (["expert", "--js", "ai", "--title", "Mine"], "only a site has a --title"),
        (["expert", "--site", "site", "--title", " \n"], "--title must have from 1 to 60"),
        (["champion", "--site", "site"], "not one network"),
        (["quicky-hard", "--site", "site"], "a site has only 13"),
        ([RUN, "--decks", "2", "--site", "site"], "trained for other rules"),
    ],
)
def test_a_wrong_export_gets_one_line_and_writes_nothing(cli, arguments, cause):
    status, _, error = cli("export", *arguments)
    assert (status, error.count("\n"), cause in error) == (2, 1, True), error
    assert not list(Path().iterdir())
