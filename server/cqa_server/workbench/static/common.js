// What the workbench's pages share: finding their parts, and asking the server.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * Rejects with a message for the user, whose cause is the status of a refusal.
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function ask(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw options?.signal?.aborted ? error : new Error("The server is not answering.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server failed with status ${response.status}.`, { cause: response.status });
}

/**
 * @param {string} address
 * @param {Record<string, string>} fields
 */
export function post(address, fields) {
  const headers = { "X-CSRF-Token": find("meta[name=csrf-token]", HTMLMetaElement).content };
  return ask(address, { method: "POST", headers, body: new URLSearchParams(fields) });
}

/** @param {HTMLFormElement} form */
export function fieldsOf(form) {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {Element} container
 * @param {unknown} error
 */
export function showProblem(container, error) {
  const paragraph = document.createElement("p");
  paragraph.className = "problem";
  paragraph.textContent = messageOf(error);
  container.replaceChildren(paragraph);
  shown.delete(container);
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Leaves unchanged content alone, so that it keeps its focus and selection.
 * @param {Element} container
 * @param {string} html From the server's templates, which escape all text.
 */
export function showHtml(container, html) {
  if (shown.get(container) !== html) container.innerHTML = html;
  shown.set(container, html);
}
