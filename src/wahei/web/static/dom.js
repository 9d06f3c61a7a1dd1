// Element construction. Strings become text nodes, never markup.

export const getElement = (id) => document.getElementById(id);

/** Move the focus out of any input, so that keys are shortcuts and Page Down scrolls the entry. */
export const focusEntry = () => document.querySelector("main").focus({ preventScroll: true });

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Replace the children of `parent` with `children`, and keep the focus on the button at the same index. */
export function replaceChildren(parent, children) {
  const listButtons = () => [...parent.querySelectorAll("button")];
  const focusedIndex = listButtons().indexOf(document.activeElement);
  parent.replaceChildren(...children);
  listButtons()[focusedIndex]?.focus({ preventScroll: true });
}

/** Open a dialog with `title`, `hint` and `initialText`, and call `onSubmit` with the saved text. */
export function promptForText(title, hint, initialText, onSubmit) {
  const dialog = getElement("prompt");
  const input = getElement("prompt-input");
  getElement("prompt-title").textContent = title;
  getElement("prompt-hint").textContent = hint;
  const submit = () => {
    const text = normalizeSpaces(input.value);
    if (!text) return;
    dialog.close();
    focusEntry();
    onSubmit(text);
  };
  getElement("prompt-save").onclick = submit;
  onEnter(input, submit);
  input.value = initialText;
  dialog.showModal();
  input.select();
}

/** Call `action` on Enter in `input`, unless the key confirms an input method's composition. */
export function onEnter(input, action) {
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.shiftKey) return;
    event.preventDefault();
    action();
  };
}

export const normalizeSpaces = (text) => text.normalize("NFC").trim().replace(/\s+/g, " ");
