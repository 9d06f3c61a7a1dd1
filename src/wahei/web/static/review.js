// The page's state and commands. The page shows a decision only after the server has saved it.

import { fetchJson, sendRequest, showError } from "./client.js";
import { createElement, focusEntry, getElement, normalizeSpaces, onEnter, promptForText } from "./dom.js";
import { bindShortcuts } from "./keyboard.js";
import { needsAcceptance, renderEntry, renderExamples, renderList, renderStatus } from "./render.js";

const PAGE_SIZE = 40;
const POLL_MILLISECONDS = 2000;
const TEXT_FIELDS = ["part_of_speech", "note"];

const state = {
  status: null,
  side: 0, // of the queue; a search also finds entries of the other side
  query: "",
  limit: PAGE_SIZE,
  entries: [],
  entry: null,
  selectedIndex: 0,
  concordance: null,
  history: [], // the entries shown before this one
  listIndex: 0, // of `entry` in `entries` when it was shown
};
let taskQueue = Promise.resolve();
let pendingSaveCount = 0;
let failureCount = 0;
let connectionError = null;

class SaveError extends Error {}

const getEntryKey = (entry) => entry && `${entry.side} ${entry.headword}`;
const findListIndex = () => state.entries.map(getEntryKey).indexOf(getEntryKey(state.entry));
const showMessage = (text) => (getElement("message").textContent = text);

/** Run `task` after the earlier ones. A failure cancels the waiting tasks, except those with `hasTypedText`. */
function enqueue(task, { hasTypedText = false } = {}) {
  const initialFailureCount = failureCount;
  taskQueue = taskQueue.then(async () => {
    try {
      if (hasTypedText || failureCount === initialFailureCount) await task();
    } catch (error) {
      failureCount += 1;
      showMessage("");
      if (!(error instanceof SaveError)) showError(`The request failed: ${error.message}.`);
    }
  });
}

const createCommand =
  (task) =>
  (...values) =>
    enqueue(() => task(...values));
const createEntryCommand = (task) => createCommand((...values) => state.entry && task(...values));

async function loadList() {
  const { side, query, limit } = state;
  const [status, kind] = ["status-filter", "kind-filter"].map((id) => getElement(id).value);
  // A search also finds the entries that were already reviewed.
  const filters = { side, query, limit, kind, status: query && status === "open" ? "all" : status };
  [state.status, { entries: state.entries }] = await Promise.all([
    fetchJson("status", { side }),
    fetchJson("entries", filters),
  ]);
  renderStatus(state);
  renderList(state, commands);
}

/** Show `entry` and select `selectedWord`. If `entry` is already shown, its translations keep their order. */
async function showEntry(entry, selectedWord) {
  const isCurrent = entry && getEntryKey(entry) === getEntryKey(state.entry);
  if (isCurrent) {
    const updated = new Map(entry.translations.map((item) => [item.word, item]));
    const kept = state.entry.translations.flatMap((item) => {
      const update = updated.get(item.word);
      updated.delete(item.word);
      return update ?? (item.confidence === null ? [] : { ...item, verdict: "" });
    });
    entry.translations = [...kept, ...[...updated.values()].filter((item) => item.verdict)];
    selectedWord ??= state.entry.translations[state.selectedIndex]?.word;
  }
  const translations = entry?.translations ?? [];
  const indices = [
    (item) => item.word === selectedWord,
    (item) => item.verdict === "yes",
    (item) => !item.verdict,
  ].map((predicate) => translations.findIndex(predicate));
  const selectedIndex = indices.find((index) => index >= 0) ?? 0;
  const translation = translations[selectedIndex]?.word ?? "";
  const examples =
    entry && (await fetchJson("examples", { side: entry.side, word: entry.headword, translation }));
  for (const name of entry ? TEXT_FIELDS : []) {
    const input = getElement(name);
    // Text that is typed while the next entry loads belongs to that entry.
    const isEdited = input.value !== state.entry?.[name] && (isCurrent || input === document.activeElement);
    if (!isEdited) input.value = entry[name];
  }
  Object.assign(state, { entry, selectedIndex, concordance: { ...examples, translation } });
  if (!isCurrent) {
    state.listIndex = Math.max(findListIndex(), 0);
    history.replaceState(
      null,
      "",
      entry ? `#${new URLSearchParams({ side: entry.side, word: entry.headword })}` : "#",
    );
    document.querySelector("main").scrollTo(0, 0);
  }
  renderEntry(state, commands);
  renderList(state, commands);
  if (entry) renderExamples(state, commands);
}

async function openEntry(side, word) {
  const entry = word === undefined ? null : await fetchJson("entry", { side, word });
  if (state.entry && getEntryKey(entry) !== getEntryKey(state.entry)) state.history.push(state.entry);
  await showEntry(entry);
}

/** Show the next entry of the list. An open entry is saved as skipped, which removes it from the queue. */
async function showNext() {
  const isQueue = () => !state.query && getElement("status-filter").value === "open";
  if (isQueue() && state.entry?.is_open) {
    await saveEdit(state.entry, { type: "field", name: "skipped", value: "yes" });
  }
  // An entry that no longer passes the filter has left its index to the next one.
  const findNext = () => state.entries[isQueue() ? 0 : findListIndex() + 1 || state.listIndex];
  if (!findNext() && state.query) await clearSearch();
  while (!findNext() && state.entries.length === state.limit) await showMore();
  const next = findNext();
  await openEntry(next?.side, next?.headword);
  getElement("entries").querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
}

async function showFirst() {
  state.limit = PAGE_SIZE;
  await loadList();
  await openEntry(state.entries[0]?.side, state.entries[0]?.headword);
}

function showMore() {
  state.limit += PAGE_SIZE;
  return loadList();
}

function clearSearch() {
  state.query = getElement("search").value = "";
  return loadList();
}

async function saveEdit(entry, edit, selectedWord) {
  const { side, headword } = entry;
  let saved;
  pendingSaveCount += 1;
  showMessage("Saving…");
  try {
    saved = await fetchJson("edit", {}, JSON.stringify({ side, headword, edit }));
  } catch (error) {
    const retry = () => enqueueEdit(edit, selectedWord, entry);
    showError(`Not saved: your change to “${headword}”. Cause: ${error.message}.`, retry);
    throw new SaveError();
  } finally {
    pendingSaveCount -= 1;
  }
  if (getEntryKey(entry) === getEntryKey(state.entry)) await showEntry(saved, selectedWord);
  showMessage(`${edit.name === "skipped" ? "Skipped" : "Saved"} “${saved.headword}”`);
  await loadList();
}

/** Save `edit` of `entry`, by default the entry that is shown once the earlier tasks have run. */
function enqueueEdit(edit, selectedWord, entry) {
  const shownEntry = state.entry;
  enqueue(() => saveEdit(entry ?? state.entry ?? shownEntry, edit, selectedWord), { hasTypedText: true });
}

async function toggleVerdict(verdict, index = state.selectedIndex) {
  const { translations } = state.entry;
  const item = translations[index];
  if (!item) return;
  const edit = { type: "verdict", translation: item.word, verdict: item.verdict === verdict ? "" : verdict };
  const next = edit.verdict === "no" && translations.slice(index + 1).find((row) => !row.verdict);
  await saveEdit(state.entry, edit, (next || item).word);
}

function selectTranslation(index) {
  const item = state.entry.translations[index];
  return item && showEntry(state.entry, item.word);
}

/** Apply the changes of other tabs and of retraining. */
async function synchronize() {
  try {
    const status = await fetchJson("status", { side: state.side });
    const isStale = ["revision", "model_version"].some((name) => status[name] !== state.status?.[name]);
    state.status = status;
    renderStatus(state);
    if (isStale) await loadList();
    if (isStale && state.entry) {
      await showEntry(await fetchJson("entry", { side: state.entry.side, word: state.entry.headword }));
    }
    connectionError?.remove();
    connectionError = null;
  } catch (error) {
    connectionError ??= showError(`Decisions cannot be saved now: ${error.message}.`);
  }
}

async function downloadDictionary(format) {
  const script = getElement("script").value;
  showMessage("Preparing the file…");
  const response = await sendRequest("export", { side: state.side, format, ...(script && { script }) });
  const tags = [state.side, 1 - state.side].map((side) => state.status.languages[side].tag);
  const link = createElement("a", {
    href: URL.createObjectURL(await response.blob()),
    download: `${tags.join("-")}.${format}`,
  });
  link.click();
  showMessage(`Downloaded ${link.download}`);
}

const commands = {
  showNext: createCommand(showNext),
  showMore: createCommand(showMore),
  toggleVerdict: createEntryCommand(toggleVerdict),
  selectTranslation: createEntryCommand(selectTranslation),
  moveSelection: createEntryCommand((step) => selectTranslation(state.selectedIndex + step)),
  openEntry(side, word) {
    focusEntry();
    enqueue(() => openEntry(side, word));
  },
  showPrevious: createCommand(async () => {
    const previous = state.history.pop();
    if (!previous) return;
    await showEntry(await fetchJson("entry", { side: previous.side, word: previous.headword }));
  }),
  confirmEntry: createEntryCommand(async () => {
    if (needsAcceptance(state)) await toggleVerdict("yes");
    await showNext();
  }),
  toggleExcluded: createEntryCommand(async () => {
    const value = state.entry.is_excluded ? "" : "yes";
    await saveEdit(state.entry, { type: "field", name: "excluded", value });
    if (value) await showNext();
  }),
  toggleExample: createEntryCommand((index) => {
    const { examples, translation } = state.concordance;
    if (!examples[index] || !translation) return;
    const { source, target, is_selected } = examples[index];
    return saveEdit(state.entry, {
      type: "example",
      translation,
      source: source.join(""),
      target: is_selected ? "" : target.join(""),
    });
  }),
  undo: createCommand(async () => {
    const { entry } = await fetchJson("undo", {}, "{}");
    if (entry) await showEntry(entry);
    showMessage(entry ? "Undone" : "Nothing to undo");
    await loadList();
  }),
  swapDirection: createCommand(() => {
    state.side = 1 - state.side;
    return showFirst();
  }),
  correctTranslation(index = state.selectedIndex) {
    const { entry } = state;
    const translation = entry?.translations[index]?.word;
    if (!translation) return;
    promptForText(
      "Correct the translation",
      "Your version is accepted, and this one is rejected.",
      translation,
      (replacement) => enqueueEdit({ type: "correction", translation, replacement }, replacement, entry),
    );
  },
  renameHeadword() {
    const { entry } = state;
    if (!entry) return;
    const hint = "Its forms and decisions follow. An existing headword merges the two entries.";
    promptForText("Fix the headword", hint, entry.headword, (headword) =>
      enqueueEdit({ type: "rename", headword }, undefined, entry),
    );
  },
  moveForm(form) {
    const { entry } = state;
    if (form.toLowerCase() === entry.headword.toLowerCase()) return commands.renameHeadword();
    const hint = "Type its headword, or leave it as it is to make it an entry of its own.";
    promptForText(`Headword of “${form}”`, hint, form, (headword) =>
      enqueueEdit({ type: "move", form, headword }, undefined, entry),
    );
  },
  leaveInput() {
    if (document.activeElement.id === "search" && state.query) enqueue(clearSearch);
    focusEntry();
  },
  focusInput(id) {
    getElement(id).focus();
    if (id !== "note") getElement(id).select(); // typing replaces the text
  },
  focusForms: () => getElement("forms").firstChild?.focus(),
  showHelp: () => getElement("help").showModal(),
  showPublishing: () => getElement("publishing").showModal(),
  closeDialog: () => document.querySelector("dialog[open]").close(),
  selectSpreadsheet: () => getElement("spreadsheet").click(),
};

function bindInputs() {
  const [search, newTranslation, spreadsheet] = ["search", "new-translation", "spreadsheet"].map(getElement);
  search.oninput = createCommand(() => {
    const query = normalizeSpaces(search.value);
    if (query === state.query) return;
    Object.assign(state, { query, limit: PAGE_SIZE });
    return loadList();
  });
  onEnter(search, () => {
    focusEntry(); // at once, so that the next keys are shortcuts for the result
    enqueue(() => {
      const [result] = state.entries;
      if (result || state.query) return openEntry(result?.side ?? state.side, result?.headword ?? state.query);
    });
  });
  for (const select of document.querySelectorAll(".filters select")) {
    select.onchange = () => {
      if (select.matches(":hover")) select.blur(); // after a mouse selection, the shortcuts apply again
      enqueue(showFirst);
    };
  }

  getElement("forms").onkeydown = (event) => {
    const sibling = { ArrowLeft: "previousSibling", ArrowRight: "nextSibling" }[event.key];
    if (!sibling) return;
    event.preventDefault();
    event.target[sibling]?.focus();
  };

  // Leaving the field saves its text, so that a click on "continue" does not lose it.
  onEnter(newTranslation, commands.leaveInput);
  newTranslation.onblur = () => {
    const translation = normalizeSpaces(newTranslation.value);
    if (!translation || !document.hasFocus()) return;
    newTranslation.value = "";
    enqueueEdit({ type: "verdict", translation, verdict: "yes" }, translation);
  };
  newTranslation.addEventListener("keydown", ({ key }) => key === "Escape" && (newTranslation.value = ""));
  for (const name of TEXT_FIELDS) {
    const input = getElement(name);
    onEnter(input, commands.leaveInput);
    input.onchange = () => {
      input.value = input.value.trim();
      enqueueEdit({ type: "field", name, value: input.value });
    };
  }
  spreadsheet.onchange = createCommand(async () => {
    const [file] = spreadsheet.files;
    spreadsheet.value = "";
    const counts = await fetchJson("import", { name: file.name }, file);
    getElement("publishing").close();
    showMessage(`Imported ${counts.new_count} new verdicts, and changed ${counts.changed_count}`);
    await synchronize();
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    // After a mouse click, Enter must confirm the entry and not press the button again.
    if (event.detail) button?.blur();
    const { command, format } = button?.dataset ?? {};
    if (command) commands[command]();
    if (format) downloadDictionary(format).catch((error) => showError(`Not published: ${error.message}.`));
  });
  window.addEventListener("beforeunload", (event) => {
    const isEditing = state.entry && TEXT_FIELDS.some((name) => getElement(name).value !== state.entry[name]);
    if (isEditing || pendingSaveCount || newTranslation.value || document.querySelector(".unsaved"))
      event.preventDefault();
  });
}

async function pollServer() {
  if (!document.hidden) enqueue(synchronize);
  await taskQueue;
  setTimeout(pollServer, POLL_MILLISECONDS);
}

focusEntry();
bindInputs();
bindShortcuts(commands);
enqueue(async () => {
  const parameters = new URLSearchParams(location.hash.slice(1));
  state.side = Number(parameters.get("side") === "1");
  await loadList();
  await openEntry(state.side, parameters.get("word") || state.entries[0]?.headword);
});
setTimeout(pollServer, POLL_MILLISECONDS);
