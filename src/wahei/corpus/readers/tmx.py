"""Translation memories in TMX."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from wahei.corpus.languages import Languages, OtherLanguageError
from wahei.io.text_files import FilePath
from wahei.io.xml import read_elements
from wahei.text.language_codes import UNKNOWN, select_best_label

# Elements whose content is the original document's markup, and what replaces each. A standalone code may be
# an image or a line break, so it separates words.
_CODE_REPLACEMENTS = {"bpt": "", "ept": "", "it": "", "ut": "", "ph": " ", "x": " "}


def read_tmx(path: FilePath, languages: Languages) -> Iterator[tuple[str, ...]]:
    """Yield a tuple for each translation unit of `path`, with its text in each of `languages`.

    A missing language yields an empty string. Raises `OtherLanguageError` if no unit has all `languages`.
    """
    selected_labels: dict[tuple[str, ...], list[str | None]] = {}
    for unit in read_elements(path, "tu"):
        segments = {
            variant.get("xml:lang") or variant.get("lang", ""): segment
            for variant in unit.findall("tuv")
            if (segment := variant.find("seg")) is not None
        }
        if (labels := tuple(segments)) not in selected_labels:
            selected_labels[labels] = [select_best_label(labels, language) for language in languages]
        texts = ("" if label is None else _extract_text(segments[label]) for label in selected_labels[labels])
        yield tuple(" ".join(text.split()) for text in texts)
    if not any(None not in labels for labels in selected_labels.values()):
        available = ", ".join(sorted({label for labels in selected_labels for label in labels})) or "none"
        if len(languages) == 2 and UNKNOWN in languages:
            raise OtherLanguageError(
                f"{path} needs `source_lang` and `target_lang`. Its languages: {available}"
            )
        raise OtherLanguageError(
            f"{path} has no unit in {' and '.join(languages)}. Its languages: {available}"
        )


def _extract_text(element: Element) -> str:
    fragments = [element.text or ""]
    for child in element:
        replacement = _CODE_REPLACEMENTS.get(child.tag)
        fragments += [_extract_text(child) if replacement is None else replacement, child.tail or ""]
    return "".join(fragments)
