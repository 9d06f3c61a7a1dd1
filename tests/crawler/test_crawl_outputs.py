"""The output guard on a resumed crawl."""

import pytest

from wahei import WaheiError
from wahei.api.crawl import crawl


def test_crawl_resumes_over_unrecorded_files_but_not_edited_ones(site, tmp_path, monkeypatch):
    site.pages = {
        "/": site.render_page(site.generate_text(1), links=["/a"]),
        "/a": site.render_page(site.generate_text(2)),
    }
    crawl(site.url, "en", output=tmp_path / "out", max_pages=1)
    text = tmp_path / "out/text.txt"
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "other machine"))
    for path in (text, tmp_path / "out/articles.jsonl"):
        content = path.read_bytes()
        path.unlink()  # with its extended attribute
        path.write_bytes(content)
    assert crawl(site.url, "en", output=tmp_path / "out")["articles"] == 2

    text.write_text(f"{site.generate_text(2)}\n")
    with pytest.raises(WaheiError, match="refusing to overwrite"):
        crawl(site.url, "en", output=tmp_path / "out")
    crawl(site.url, "en", output=tmp_path / "out", force=True)
    assert text.read_text().splitlines() == [site.generate_text(1), site.generate_text(2)]
