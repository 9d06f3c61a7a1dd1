// Rendering of the page's state. User actions are passed to `commands`.

import { createElement, getElement, replaceChildren } from "./dom.js";

const VERDICT_CLASSES = { yes: "accepted", no: "rejected", "": "" };

const getTag = (state, side) => state.status.languages[side].tag;
const createWord = (state, side, text) => createElement("bdi", { lang: getTag(state, side) }, text);

function createIconButton(icon, label, onclick, isPressed) {
  const properties = { title: label, ariaLabel: label, ariaPressed: isPressed ?? null, onclick };
  return createElement("button", properties, icon);
}

export function renderStatus({ status, side }) {
  const names = [side, 1 - side].map((index) => status.languages[index].name);
  const percent = (100 * status.coverage).toFixed(1);
  document.title = `${names.join("–")} · Wahei`;
  getElement("direction").textContent = names.join(" → ");
  getElement("publishing-title").textContent = `Publish the ${names.join("–")} dictionary`;
  getElement("coverage").textContent =
    `${status.reviewed_count.toLocaleString("en")} reviewed · ${percent}% of the text covered`;
  getElement("coverage-bar").value = status.coverage;
  getElement("store").textContent = status.store;
  getElement("script-option").hidden = !status.has_two_scripts;
  let retraining = status.model_version ? "Suggestions are up to date." : "";
  if (status.retraining_error) retraining = `Retraining failed: ${status.retraining_error}`;
  getElement("retraining").textContent = status.is_retraining ? "Learning from your decisions…" : retraining;
}

export function renderList(state, commands) {
  const buttons = state.entries.map(({ side, headword, translation, is_reviewed }) =>
    createElement(
      "button",
      {
        className: is_reviewed ? "reviewed" : "",
        ariaCurrent: side === state.entry?.side && headword === state.entry?.headword,
        tabIndex: -1,
        onclick: () => commands.openEntry(side, headword),
      },
      createWord(state, side, headword),
      createWord(state, 1 - side, (is_reviewed ? "✓ " : "") + translation),
    ),
  );
  const { query } = state;
  if (state.entries.length === state.limit) {
    buttons.push(createElement("button", { onclick: commands.showMore }, "Show more…"));
  }
  if (query && !state.entries.some((entry) => entry.headword === query)) {
    const onclick = () => commands.openEntry(state.side, query);
    buttons.push(createElement("button", { onclick }, "New entry:", createWord(state, state.side, query)));
  }
  replaceChildren(
    getElement("entries"),
    buttons.map((button) => createElement("li", {}, button)),
  );
}

export function renderEntry(state, commands) {
  const { entry } = state;
  getElement("entry").hidden = !entry;
  getElement("empty").hidden = Boolean(entry);
  if (!entry) return;
  Object.assign(getElement("headword"), { textContent: entry.headword, lang: getTag(state, entry.side) });
  const count = entry.count === 1 ? "once" : `${entry.count.toLocaleString("en")} times`;
  getElement("facts").textContent = entry.count ? `${entry.kind} · ${count} in the text` : "not in the text";
  getElement("exclude").ariaPressed = entry.is_excluded;
  getElement("confirm").firstChild.textContent = needsAcceptance(state) ? "Accept and continue" : "Continue";
  const forms = entry.forms.map(([form, count]) =>
    createElement(
      "button",
      { title: "Move this form to another headword", onclick: () => commands.moveForm(form) },
      createWord(state, entry.side, form),
      createElement("small", {}, count.toLocaleString("en")),
    ),
  );
  replaceChildren(getElement("forms"), forms);
  const rows = entry.translations.map((item, index) => createTranslationRow(state, commands, item, index));
  replaceChildren(getElement("translations"), rows);
}

/** Return whether Enter accepts the selected translation before it continues. */
export function needsAcceptance({ entry, selectedIndex }) {
  const isOpen = !entry.is_excluded && !entry.translations.some(({ verdict }) => verdict === "yes");
  return isOpen && entry.translations[selectedIndex]?.verdict === "";
}

function createTranslationRow(state, commands, { word, confidence, verdict }, index) {
  return createElement(
    "li",
    {
      className: VERDICT_CLASSES[verdict],
      ariaCurrent: index === state.selectedIndex,
      onclick: (event) => event.target.closest("button") || commands.selectTranslation(index),
    },
    index < 9 ? createElement("kbd", {}, index + 1) : "",
    createWord(state, 1 - state.entry.side, word),
    createElement(
      "small",
      { title: "Confidence" },
      verdict || confidence === null ? "" : `${Math.round(100 * confidence) || "<1"}%`,
    ),
    createIconButton("✓", "Accept (A)", () => commands.toggleVerdict("yes", index), verdict === "yes"),
    createIconButton("✕", "Reject (X)", () => commands.toggleVerdict("no", index), verdict === "no"),
    createIconButton("✎", "Correct (E)", () => commands.correctTranslation(index)),
  );
}

export function renderExamples(state, commands) {
  const { entry, concordance } = state;
  const createSentence = (side, segments) =>
    createElement(
      "p",
      { dir: "auto", lang: getTag(state, side) },
      ...segments.map((text, index) => (index % 2 ? createElement("mark", {}, text) : text)),
    );
  const rows = concordance.examples.map(({ source, target, is_selected }, index) => {
    const label = `Print this example in the dictionary (Shift+${index + 1})`;
    return createElement(
      "li",
      {},
      index < 9 ? createElement("kbd", {}, `⇧${index + 1}`) : "",
      createElement("div", {}, createSentence(entry.side, source), createSentence(1 - entry.side, target)),
      concordance.translation
        ? createIconButton("★", label, () => commands.toggleExample(index), is_selected)
        : "",
    );
  });
  const word = createWord(state, 1 - entry.side, concordance.translation);
  let title = concordance.is_aligned ? ["In the text as ", word] : ["In the text, with other translations"];
  if (!rows.length) title = ["No examples in the text"];
  getElement("examples-title").replaceChildren(...title);
  replaceChildren(getElement("examples"), rows);
}
