import pytest

from wahei.reporting import fonts


@pytest.mark.parametrize("content", [None, b"not a font"])
def test_load_embedded_fonts_warns_about_missing_or_corrupt_font(monkeypatch, tmp_path, write_file, content):
    warnings = []
    monkeypatch.setattr(fonts, "FONT_DIRECTORIES", (tmp_path,))
    monkeypatch.setattr(fonts.log, "warning", warnings.append)
    if content:
        write_file("NotoSansMeeteiMayek-Regular.ttf", content)
    assert fonts.load_embedded_fonts(["water"] * 50 + ["ꯏꯁꯤꯡ"] * 50 + ["水", "நீர்"]) == {}
    assert len(warnings) == 1 + bool(content)
    assert "Noto Sans Meetei Mayek is not installed" in warnings[-1]
