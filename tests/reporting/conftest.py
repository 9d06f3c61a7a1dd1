import base64
import gzip
import json
import os
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import wahei
from helpers.synthetic_data import build_vocabulary
from wahei.models.shared_space import SharedSpace
from wahei.reporting.view_model import ReportModel
from wahei.vectors.vectors import Vectors

ENGLISH = ["water", "house", "mother", "fire", "rice", "river", "café", "one", "1999"]
MANIPURI = ["ঈশিং", "য়ুম", "ইমা", "মৈ", "চাক", "তুরেল", "ꯀꯐꯤ", "ꯑꯃꯥ", "১৯৯৯"]


@pytest.fixture
def make_space():
    """A factory of spaces in which source word i ranks the target words i, i + 1 and i + 2 first."""

    def make_space(source=ENGLISH, target=MANIPURI, languages=("en", "mni"), **fields):
        x = np.eye(len(source), dtype=np.float32)
        z = x + 0.5 * np.roll(x, 1, axis=0) + 0.2 * np.roll(x, 2, axis=0)
        sides = (
            Vectors(build_vocabulary(source, languages[0]), x),
            Vectors(build_vocabulary(target, languages[1]), z),
        )
        return replace(SharedSpace.from_aligned(*sides), **fields)

    return make_space


@pytest.fixture
def report_model(make_space):
    return ReportModel.from_translator(make_space(seeds=[("house", "য়ুম")], training={"method": "procrustes"}))


@pytest.fixture
def test_pairs():
    """Pairs at ranks 1, 1, 2 and 3, an out-of-vocabulary word, and a seed."""
    return [
        ("water", "ঈশিং"), ("fire", "মৈ"), ("mother", "মৈ"), ("rice", "ꯀꯐꯤ"), ("moon", "থা"), ("house", "য়ুম"),
    ]  # fmt: skip


@pytest.fixture(scope="package")
def entry_model():
    """An induced English-Manipuri dictionary with an irregular plural and a phrase."""
    pairs = [*zip(ENGLISH[:6], MANIPURI[:6], strict=True), ("mouse", "উচি"), ("mice", "উচি")]
    pairs += [("ice cream", "কুলফি"), ("dog", "হুই"), ("fish", "ঙা"), ("tree", "উপাল"), ("moon", "থা")]
    rng = np.random.default_rng(0)
    sentences = [[pairs[index] for index in rng.permutation(len(pairs))[:3]] for _ in range(300)]
    source, target = (
        [" ".join(pair[side] for pair in sentence) for sentence in sentences] for side in (0, 1)
    )
    return wahei.induce(source, target, pairs[:3], source_lang="en", target_lang="mni", parallel=True)


@pytest.fixture
def read_lexicon():
    def read_lexicon(html):
        encoded = re.search(r'id="lexicon"[^>]*>([^<]*)<', html)[1]
        return json.loads(gzip.decompress(base64.b64decode(encoded)))

    return read_lexicon


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Chromium with DejaVu as its only font, so that any Manipuri it draws comes from the page."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    font_cache_directory = tmp_path_factory.mktemp("fonts")
    config = font_cache_directory / "fonts.conf"
    config.write_text(
        f"<fontconfig><dir>/usr/share/fonts/truetype/dejavu</dir><cachedir>{font_cache_directory}</cachedir></fontconfig>"
    )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-gpu", "--disable-quic"],
            env={**os.environ, "FONTCONFIG_FILE": str(config)},
        )
