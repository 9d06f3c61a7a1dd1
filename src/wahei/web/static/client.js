// Requests to the server, and the display of their failures.

import { createElement, getElement } from "./dom.js";

const TIMEOUT_MILLISECONDS = 120_000;

/** Return the response to `/api/NAME`, a POST if `body` is set. Throw an Error with the cause of a failure. */
export async function sendRequest(name, query = {}, body = undefined) {
  let response;
  try {
    response = await fetch(`api/${name}?${new URLSearchParams(query)}`, {
      method: body === undefined ? "GET" : "POST",
      body,
      signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
    });
  } catch {
    throw new Error("the server does not respond. Check that `wahei review` is running");
  }
  if (response.ok) return response;
  const content = await response.json().catch(() => ({}));
  throw new Error(content.error ?? `the server answered with status ${response.status}`);
}

/** Return the parsed JSON response of `sendRequest` for `name`, `query` and `body`. */
export async function fetchJson(name, query, body) {
  return (await sendRequest(name, query, body)).json();
}

/** Show `message` until it is dismissed, and return its element. `retry`, if set, gets a button. */
export function showError(message, retry) {
  const banner = createElement(
    "div",
    { className: retry ? "unsaved" : "" },
    createElement("span", {}, message),
  );
  const addButton = (label, action) =>
    banner.append(createElement("button", { onclick: () => (banner.remove(), action?.()) }, label));
  if (retry) addButton("Retry", retry);
  addButton(retry ? "Discard" : "Dismiss");
  getElement("publishing").close();
  getElement("errors").append(banner);
  if (retry) banner.querySelector("button").focus();
  return banner;
}
