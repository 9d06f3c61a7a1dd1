// Keyboard shortcuts.

import { createElement, getElement } from "./dom.js";

// The key, its label, its description, and the command with its arguments.
const SHORTCUTS = [
  ["enter", "Enter", "Accept the selected translation if none is accepted, and continue", "confirmEntry"],
  ["arrowdown", "↓", "Select the next translation", "moveSelection", 1],
  ["arrowup", "↑", "Select the previous translation", "moveSelection", -1],
  ["a", "A", "Accept the selected translation, or clear its verdict", "toggleVerdict", "yes"],
  [null, "1 to 9", "Accept that translation"],
  ["x", "X", "Reject the selected translation", "toggleVerdict", "no"],
  ["e", "E", "Correct the selected translation", "correctTranslation"],
  ["n", "N", "Add a translation", "focusInput", "new-translation"],
  [null, "Shift+1 to 9", "Print that example in the dictionary"],
  ["h", "H", "Fix the headword", "renameHeadword"],
  ["f", "F", "Select a form with ← →, and move it to another headword with Enter", "focusForms"],
  ["p", "P", "Part of speech", "focusInput", "part_of_speech"],
  ["c", "C", "Note", "focusInput", "note"],
  ["0", "0", "Not an entry: leave it out of the dictionary", "toggleExcluded"],
  ["arrowright", "→", "Skip: move the entry to the Skipped list", "showNext"],
  ["arrowleft", "←", "Back", "showPrevious"],
  ["u", "U, Ctrl+Z", "Undo", "undo"],
  ["/", "/", "Search; Esc returns to the entry", "focusInput", "search"],
  ["d", "D", "Review the other language", "swapDirection"],
  ["?", "?", "This list", "showHelp"],
];

/** Return the event's `key` in lower case. For digits and non-Latin layouts, derive it from `code`. */
function getKey({ key, code, shiftKey }) {
  if (code.startsWith("Digit") && key !== "/") return code.at(-1);
  const isLatin = /^[\x00-\x7f]+$/.test(key);
  if (code === "Slash" && !isLatin) return shiftKey ? "?" : "/";
  return (code.startsWith("Key") && !isLatin ? code.at(-1) : key).toLowerCase();
}

/** Fill the help list from `SHORTCUTS`, and dispatch their key events to `commands`. */
export function bindShortcuts(commands) {
  for (const [, label, description] of SHORTCUTS) {
    getElement("shortcuts").append(createElement("dt", {}, label), createElement("dd", {}, description));
  }
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    const key = getKey(event);
    if (key === "escape") return commands.leaveInput();
    if (event.altKey || event.target.closest("input, textarea, select")) return;
    if (key === "enter" && event.target.closest("button")) return;
    let [, , , name, ...values] = SHORTCUTS.find(([candidate]) => candidate === key) ?? [];
    if (/^[1-9]$/.test(key)) {
      [name, ...values] = event.shiftKey ? ["toggleExample", key - 1] : ["toggleVerdict", "yes", key - 1];
    }
    if (event.ctrlKey || event.metaKey) [name, values] = [key === "z" && !event.shiftKey && "undo", []];
    if (!name) return;
    event.preventDefault();
    // A held key must not accept entries that the reviewer has not seen.
    if (!event.repeat || key.startsWith("arrow")) commands[name](...values);
  });
}
