import pytest

from wahei.utils.errors import WaheiError, import_extra


@pytest.mark.parametrize(
    ("extra", "command"), [("gensim", "Run: wahei install-gensim$"), ("neural", r"pip install .*\[neural\]")]
)
def test_import_extra_names_install_command(extra, command):
    with pytest.raises(WaheiError, match=f"^absent_module is not installed.*{command}"):
        import_extra("absent_module.submodule", extra)
