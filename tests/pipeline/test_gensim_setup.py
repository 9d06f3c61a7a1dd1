"""`install_gensim`, against a local directory of packages."""

import hashlib
from zipfile import ZipFile

import pytest

from wahei import WaheiError
from wahei.vectors import gensim_setup


def test_install_gensim_skips_build_when_installed(monkeypatch):
    pip_calls = []
    monkeypatch.setattr(gensim_setup, "find_spec", lambda name: name == "gensim")
    monkeypatch.setattr(gensim_setup, "_run_pip", lambda *arguments: pip_calls.append(arguments))
    gensim_setup.install_gensim()
    assert pip_calls == []


@pytest.mark.integration
@pytest.mark.parametrize("altered", ["wheel", "source"])
def test_install_gensim_rejects_download_with_wrong_checksum(tmp_path, monkeypatch, capfd, altered):
    wheel_path = tmp_path / "gensim-4.4.0-py3-none-any.whl"
    with ZipFile(wheel_path, "w") as wheel:
        wheel.writestr(
            "gensim-4.4.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: gensim\nVersion: 4.4.0\n"
        )
        wheel.writestr("gensim-4.4.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    (tmp_path / "gensim-4.4.0.tar.gz").write_bytes(b"altered")
    if altered == "source":
        monkeypatch.setattr(
            gensim_setup, "_WHEEL_SHA256", hashlib.sha256(wheel_path.read_bytes()).hexdigest()
        )
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    monkeypatch.setattr(gensim_setup, "find_spec", lambda name: None)
    with pytest.raises(WaheiError, match="pip download failed"):
        gensim_setup.install_gensim()
    expected = gensim_setup._WHEEL_SHA256 if altered == "wheel" else gensim_setup._SOURCE_SHA256
    assert f"Expected sha256 {expected}" in capfd.readouterr().err
