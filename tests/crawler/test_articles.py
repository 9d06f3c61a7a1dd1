import gzip
from urllib.parse import quote

import pytest
from click.testing import CliRunner

from wahei import WaheiError
from wahei.api.crawl import crawl
from wahei.cli.crawl import crawl as command
from wahei.crawler.article_filter import ArticleFilter, extract_unique_sentences
from wahei.crawler.parser import Article
from wahei.crawler.settings import SITES, CrawlSettings
from wahei.crawler.url_filter import UrlFilter, normalize_url
from wahei.text.settings import TextSettings

BENGALI, MEITEI = "কখগচতদনপমলি", "ꯀꯁꯂꯃꯄꯅꯆꯇꯤ"


def test_crawl_command_writes_text_url_and_date(site, run_crawl, tmp_path):
    first, second = site.generate_text(1), site.generate_text(2)
    dated = '<meta property="article:published_time" content="2021-03-04T10:00:00+05:30">'
    site.pages = {
        "/": site.render_page(
            links=["a#top", "/a?utm_source=x", "/পাউ", "/photo.JPG", "mailto:desk", "http://["]
        ),
        "/a": site.render_page(f"{first} {second}", head=dated, links=["/"]),
        quote("/পাউ"): site.render_page(site.generate_text(3)),
    }
    output_directory = tmp_path / "ꯄꯥꯎ news"
    assert CliRunner().invoke(command, [site.url, "--lang", "en", "-o", str(output_directory)]).exit_code == 0
    assert site.requested_paths == ["/robots.txt", "/", "/a", quote("/পাউ")]
    assert (output_directory / "text.txt").read_text().splitlines() == [first, second, site.generate_text(3)]
    articles = run_crawl()["articles_by_path"]
    assert (output_directory / "articles.jsonl").read_bytes() == (
        tmp_path / "out/articles.jsonl"
    ).read_bytes()
    assert articles["/a"] == {
        "url": f"{site.url}/a",
        "date": "2021-03-04",
        "title": "News",
        "text": f"{first} {second}",
    }
    assert articles[quote("/পাউ")]["date"] is None


def test_crawl_reads_sitemaps_sequentially_and_filters_urls(site, run_crawl):
    def build_sitemap(root, entry, *paths):
        entries = "".join(f"<{entry}><loc>\n{site.url}{path}\n</loc></{entry}>" for path in paths)
        return f'<?xml version="1.0"?>\n<!-- <b>made</b> -->\n<{root} xmlns="urn:sitemap">{entries}</{root}>'

    site.add_articles("/news/a?x=1&y=2", "/news/b", "/shop")
    site.pages |= {
        "/index.xml": build_sitemap("sitemapindex", "sitemap", "/1.xml.gz", "/2.xml"),
        "/1.xml.gz": gzip.compress(build_sitemap("urlset", "url", "/news/a?x=1&amp;y=2", "/shop").encode()),
        "/2.xml": build_sitemap("urlset", "url", "/news/b").encode("utf-16"),
    }
    assert run_crawl("/index.xml", match="/news/", depth=0)["articles"] == 2
    assert site.requested_paths[1:] == ["/index.xml", "/1.xml.gz", "/news/a?x=1&y=2", "/2.xml", "/news/b"]


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><channel><link>/</link><item><link><![CDATA[/a]]></link>"
        "<pubDate>Tue, 02 Jun 2020 09:00:00 +0530</pubDate></item></channel></rss>",
        '<feed xmlns="urn:atom"><entry><link rel="edit" href="/edit"/><link href="/a"/>'
        "<published>2020-06-02T09:00:00Z</published></entry></feed>",
    ],
)
def test_crawl_reads_urls_and_dates_from_feed(site, run_crawl, feed):
    site.add_articles("/a")
    site.pages["/feed"] = feed
    assert run_crawl("/feed")["articles_by_path"]["/a"]["date"] == "2020-06-02"
    assert site.requested_paths[1:] == ["/feed", "/a"]


def test_crawl_applies_depth_and_match_to_queued_links(site, run_crawl):
    site.pages = {f"/{n}": site.render_page(site.generate_text(n), links=[f"/{n + 1}"]) for n in range(5)}
    assert (
        list(run_crawl("/0", depth=1)["articles_by_path"])
        == list(run_crawl("/0", match="none")["articles_by_path"])
        == ["/0", "/1"]
    )
    assert list(run_crawl("/0", depth=3)["articles_by_path"]) == ["/0", "/1", "/2", "/3"]


@pytest.mark.parametrize(
    ("lang", "letters", "codec", "header", "meta"),
    [
        ("tr", "ağışçöük", "cp1254", "; charset=windows-1254", ""),
        ("tr", "ağışçöük", "iso8859-9", "", '<meta charset="iso-8859-9">'),
        ("it", "aàèìòù’nt", "cp1252", "; charset=ISO-8859-1", ""),
        ("ja", "日本語のニュース", "shift_jis", "", '<meta charset="Shift_JIS">'),
        ("ja", "日本語のニュース", "euc_jp", "", ""),
        ("mni", BENGALI, "utf-16", "", ""),
        ("mni", MEITEI, "utf-8", "; charset=nonsense", ""),
    ],
)  # fmt: skip
def test_crawl_decodes_page_encoding(site, run_crawl, lang, letters, codec, header, meta):
    text = site.generate_text(0, letters)
    site.pages["/"] = (
        200,
        {"Content-Type": f"text/html{header}"},
        site.render_page(text, head=meta).encode(codec),
    )
    assert run_crawl(lang=lang)["articles_by_path"]["/"]["text"] == text


def test_crawl_filters_scripts_without_refetching(site, run_crawl):
    bengali, meitei, english = (
        site.generate_text(0, BENGALI) + " COVID",
        site.generate_text(1, MEITEI),
        site.generate_text(2),
    )
    site.pages["/"] = site.render_page(bengali, english, meitei)
    assert run_crawl(lang="mni-Beng")["articles_by_path"]["/"]["text"] == f"{bengali}\n{meitei}"
    assert run_crawl(lang="mni", scripts=["Mtei"])["articles_by_path"]["/"]["text"] == meitei
    assert run_crawl(lang="eng")["articles_by_path"]["/"]["text"] == english
    with pytest.raises(WaheiError, match="3 paragraphs not in Deva script"):
        run_crawl(lang="hi")
    assert site.requested_paths == ["/robots.txt", "/"]


def test_article_filter_removes_boilerplate_and_keeps_first_near_duplicate(site):
    notice, story, quotation = (
        site.generate_text("notice", words=400),
        site.generate_text("story"),
        site.generate_text("quotation"),
    )
    unique_texts = [site.generate_text(number) for number in range(4)]
    texts = [f"{text}\n{notice}" for text in unique_texts] + [
        f"{story}\nRead {number} times" for number in range(6)
    ]
    texts += [
        unique_texts[0].replace(unique_texts[0].split()[30], "changed"),
        f"{unique_texts[1]}\n{quotation}",
        "Too short.",
    ]
    article_filter = ArticleFilter(TextSettings("en"), ())
    articles = article_filter.filter_articles(lambda: [Article("", None, None, text) for text in texts])
    assert [article.text for article in articles] == [
        *unique_texts,
        f"{story}\nRead 0 times",
        f"{unique_texts[1]}\n{quotation}",
    ]
    assert article_filter.dropped == {
        "boilerplate paragraphs": 4, "near-duplicate articles": 6, "pages with too little text left": 1,
    }  # fmt: skip


@pytest.mark.parametrize("language", [TextSettings("en"), None], ids=["shared splitter", "release 0.2.0"])
def test_extract_unique_sentences_splits_and_deduplicates(language):
    text = 'Dr. N. Singh paid 3.5. "Why?"\n- এম. লৈ। ꯃꯇꯝ ꯂꯩ꯫ Never. Never.\nはいと言う。次。'
    assert list(extract_unique_sentences([Article("", None, None, text)], language)) == [
        "Dr. N. Singh paid 3.5.", '"Why?"', "এম. লৈ।", "ꯃꯇꯝ ꯂꯩ꯫", "Never.", "はいと言う。", "次。",
    ]  # fmt: skip


def test_url_filter_accepts_site_presets():
    """Only strings are compared: no request is sent."""
    url_filter = UrlFilter(CrawlSettings(sites=tuple(SITES)), TextSettings("mni-Mtei"))
    assert [normalize_url(start) for start in url_filter.start_urls] == url_filter.start_urls
    assert len(url_filter.hosts) == 6
    assert url_filter.is_allowed(f"{url_filter.start_urls[2]}news/")
    assert not url_filter.is_allowed(url_filter.start_urls[2].replace("/mni/", "/en/"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"match": "("}, "regular expression"),
        ({"scripts": ["Bangla!"]}, "ISO 15924"),
        ({"hosts": ["a/b"]}, "not a host"),
        ({"extra_urls": ["news"]}, "not a valid URL"),
        ({"delay": -1}, "delay"),
        ({"max_minutes": float("nan")}, "max_minutes"),
        ({"pages": 3}, "unknown parameter"),
        ({"lang": "not a code"}, "script"),
    ],
)
def test_crawl_rejects_invalid_settings_before_any_request(site, run_crawl, tmp_path, settings, message):
    with pytest.raises(WaheiError, match=message):
        run_crawl(**settings)
    assert site.requested_paths == list(tmp_path.iterdir()) == []


def test_crawl_does_not_overwrite_user_files(site, tmp_path):
    (tmp_path / "text.txt").write_text("mine")
    with pytest.raises(WaheiError, match="refusing to overwrite"):
        crawl(site.url, "en", output=tmp_path)
    with pytest.raises(WaheiError, match="cannot use"):
        crawl(site.url, "en", output=tmp_path / "text.txt")
    with pytest.raises(WaheiError, match="nothing to crawl"):
        crawl([], "en", output=tmp_path / "new")
    assert (tmp_path / "text.txt").read_text() == "mine"


def test_crawl_continues_after_extractor_error(site, run_crawl, monkeypatch):
    import trafilatura

    extract = trafilatura.bare_extraction

    def extract_or_fail(tree, url, **options):
        if url.endswith("/odd"):
            raise RecursionError
        return extract(tree, url=url, **options)

    monkeypatch.setattr(trafilatura, "bare_extraction", extract_or_fail)
    site.add_articles("/odd", "/a")
    assert run_crawl()["pages"] == {"read": 2, "cannot be parsed": 1}
