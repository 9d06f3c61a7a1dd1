// The searchable dictionary. Text enters the page only as text nodes. lexicon.py defines the data format.
const FIRST_PAGE_SIZE = 8;
const PAGE_SIZE = 40;
const MAX_DISPLAYED_FORMS = 8;
const getElement = (id) => document.getElementById(id);

const bytes = Uint8Array.from(atob(getElement("lexicon").textContent), (character) => character.charCodeAt(0));
const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const { sides, examples, is_calibrated: isCalibrated } = await new Response(stream).json();

// Coarser than the model's normalization: search favors recall over precision.
const foldText = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\p{Cf}]/gu, "")
    .replace(/ı/g, "i")
    .replace(/[’‘ʼ]/g, "'")
    .replace(/\s+/g, " ");

const getSpellings = (side, index) => [
  side.words[index],
  ...Object.values(side.spellings).map((words) => words[index]),
  ...(side.variants[index] ?? []),
];

const entries = sides.map((side, sideIndex) =>
  side.entries.map(([word, senses, isSeed, expected, kind, count, forms]) => ({
    sideIndex,
    word,
    isSeed,
    expected,
    kind,
    count,
    forms,
    senses: senses.map(([word, score, mark, example, highlights]) => ({ word, score, mark, example, highlights })),
  })),
);

const getKeys = (side, index) => ((side.keys ??= [])[index] ??= getSpellings(side, index).map(foldText));

// Returns 0 for the headword, 1 for a form, 2 for a prefix, 3 for a substring, 4 for a translation, or null.
function rankMatch({ sideIndex, word, forms, senses }, query) {
  const keys = getKeys(sides[sideIndex], word);
  if (keys.includes(query)) return 0;
  if (forms.some(([form]) => getKeys(sides[sideIndex], form).includes(query))) return 1;
  if (keys.some((key) => key.startsWith(query))) return 2;
  if (keys.some((key) => key.includes(query))) return 3;
  return senses.some((sense) => getKeys(sides[1 - sideIndex], sense.word).includes(query)) ? 4 : null;
}

const isCopy = ({ sideIndex, word, senses }) => sides[sideIndex].words[word] === sides[1 - sideIndex].words[senses[0].word];

// Binned, so that frequent words stay ahead of rare names with a slightly higher score.
const getScoreBin = ({ senses }) => Math.ceil(10 * senses[0].score);

const listings = {
  frequency: (list) => list,
  test: (list) => list.filter((entry) => entry.expected.length),
  score: (list) => list.filter((entry) => !entry.isSeed && !isCopy(entry)).sort((a, b) => getScoreBin(b) - getScoreBin(a)),
};

function findEntries(query) {
  const sideIndex = Number(getElement("direction").value);
  if (!query) {
    const kind = getElement("kind")?.value;
    return listings[getElement("listing").value](entries[sideIndex].filter((entry) => !kind || entry.kind === kind));
  }
  const entriesByRank = [[], [], [], [], []];
  for (const entry of [...entries[sideIndex], ...entries[1 - sideIndex]]) entriesByRank[rankMatch(entry, query)]?.push(entry);
  return entriesByRank.flat();
}

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const formatCount = (count) => count.toLocaleString("en");
const joinWithCommas = (nodes) => nodes.flatMap((node) => [", ", node]).slice(1);

function renderWord(side, index) {
  const words = side.spellings[getElement("script")?.value] ?? side.words;
  return createElement("bdi", { lang: side.language }, words[index]);
}

function highlightSpans(sentence, spans) {
  const characters = [...sentence]; // The offsets count code points.
  const offsets = [0, ...spans.flat()];
  return offsets.map((start, position) => {
    const text = characters.slice(start, offsets[position + 1]).join("");
    return position % 2 ? createElement("mark", {}, text) : text;
  });
}

function highlightWords(sentence, keys) {
  // Words are at the odd positions.
  const parts = sentence.split(/([\p{L}\p{M}\p{N}\p{Cf}]+)/u);
  return parts.map((part, position) => (position % 2 && keys.includes(foldText(part)) ? createElement("mark", {}, part) : part));
}

function renderSentence(sentence, side, index, spans) {
  const nodes = spans ? highlightSpans(sentence, spans) : highlightWords(sentence, getKeys(side, index));
  return createElement("p", { lang: side.language, dir: "auto" }, ...nodes);
}

const scoreFormat = new Intl.NumberFormat(
  "en",
  isCalibrated ? { style: "percent" } : { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "negative" },
);

function renderSense(side, { word, score, mark, example }) {
  const scoreLabel = createElement("small", { title: isCalibrated ? "Confidence" : "Score" }, scoreFormat.format(score));
  const element = createElement(example === null ? "span" : "button", { className: "sense" }, renderWord(side, word), scoreLabel);
  if (isCalibrated) element.style.setProperty("--confidence", `${100 * score}%`);
  if (mark === "seed") element.append(createElement("small", { title: "In the seed dictionary" }, "seed"));
  if (mark === "test") element.append(createElement("small", { className: "test", title: "In the test dictionary" }, "✓"));
  return element;
}

// The form that matches `query` is always displayed, and highlighted.
function renderForms(side, forms, query) {
  const isMatch = ([form]) => getKeys(side, form).includes(query);
  const displayedForms = forms.filter((form, rank) => rank < MAX_DISPLAYED_FORMS || isMatch(form));
  const nodes = displayedForms.map((form) =>
    createElement(isMatch(form) ? "mark" : "span", {}, renderWord(side, form[0]), `\u00a0(${formatCount(form[1])})`),
  );
  if (displayedForms.length < forms.length) nodes.push(`and ${formatCount(forms.length - displayedForms.length)} more`);
  return createElement("div", { className: "forms" }, "Forms: ", ...joinWithCommas(nodes));
}

function renderEntry({ sideIndex, word, senses, expected, kind, count, forms }, query) {
  const [source, target] = [sides[sideIndex], sides[1 - sideIndex]];
  const heading = createElement("div", { className: "heading" }, createElement("div", { className: "headword" }, renderWord(source, word)));
  if (kind) heading.append(createElement("small", { title: "Kind, and occurrences of all forms" }, `${kind} · ${formatCount(count)}×`));

  const senseElements = senses.map((sense) => renderSense(target, sense));
  const senseList = createElement("div", { className: "senses" }, ...senseElements);
  if (expected.length && !senses.some((sense) => sense.mark)) {
    const translations = joinWithCommas(expected.map((index) => renderWord(target, index)));
    senseList.append(createElement("small", {}, "expected: ", ...translations));
  }
  const exampleElement = createElement("div", { className: "example", hidden: true });
  senses.forEach((sense, rank) => {
    if (sense.example === null) return;
    senseElements[rank].ariaPressed = false;
    senseElements[rank].onclick = () => {
      for (const button of senseList.querySelectorAll("button")) button.ariaPressed = button === senseElements[rank];
      const sentences = examples[sense.example];
      exampleElement.replaceChildren(
        renderSentence(sentences[sideIndex], source, word, sense.highlights?.[0]),
        renderSentence(sentences[1 - sideIndex], target, sense.word, sense.highlights?.[1]),
      );
      exampleElement.hidden = false;
    };
  });
  senseList.querySelector("button")?.click();
  const formList = forms.some(([form]) => form !== word) ? [renderForms(source, forms, query)] : [];
  return createElement("li", {}, heading, createElement("div", { className: "details" }, senseList, ...formList, exampleElement));
}

const getQuery = () => foldText(getElement("search").value).trim();
let results = [];

function appendResults(count) {
  const list = getElement("entries");
  const page = results.slice(list.children.length, list.children.length + count);
  list.append(...page.map((entry) => renderEntry(entry, getQuery())));
  getElement("more").hidden = list.children.length === results.length;
  getElement("status").textContent = results.length
    ? `${formatCount(list.children.length)} of ${formatCount(results.length)} entries`
    : "No such word on this page. The model may know more: try wahei translate.";
}

function updateResults() {
  const query = getQuery();
  for (const filter of document.querySelectorAll("#listing, #kind")) filter.disabled = query !== "";
  results = findEntries(query);
  getElement("entries").replaceChildren();
  appendResults(FIRST_PAGE_SIZE);
}

document.querySelector(".controls").addEventListener("input", updateResults);
getElement("more").addEventListener("click", () => appendResults(PAGE_SIZE));
updateResults();
