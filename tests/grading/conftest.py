import pytest
from term_support import QuickTerm, make_two_labs


@pytest.fixture(scope="session")
def two_labs(tmp_path_factory):
    return make_two_labs(tmp_path_factory.mktemp("course"))


@pytest.fixture
def term(two_labs, tmp_path, monkeypatch, capsys):
    return QuickTerm(two_labs, tmp_path, monkeypatch, capsys)
