// What a badge opens to: each forecast with its reasons, and the verdict buttons.

/** The queue's keys. @type {Record<string, string>} */
const VERDICT_KEYS = { good: "g", edit: "e", close: "c", spam: "x" };

/** Text goes in as text, never as HTML.
 * @param {string} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {ExplainedOutcome} outcome */
function outcomeSection({ name, chance, figure, note, reasons }) {
  const heading = make("h2", {}, make("span", {}, name), " ");
  if (chance !== null) {
    const fill = make("span", {});
    fill.style.width = `${chance * 100}%`;
    heading.append(make("span", { class: "meter" }, fill));
  }
  heading.append(make("span", { class: "figure" }, figure));
  const items = reasons.map(({ text, raises }) =>
    make("li", {}, make("span", { class: "direction" }, raises ? "Raises" : "Lowers"), " ", make("span", {}, text)),
  );
  const section = make("section", { class: "outcome" }, heading, make("p", { class: "note" }, note));
  if (items.length > 0) section.append(make("ul", {}, ...items));
  return section;
}

class Panel {
  element = make("div", { class: "panel", popover: "", role: "dialog", "aria-label": "Forecast", tabindex: "-1" });
  #forecasts = make("div", {});
  #status = make("span", { role: "status" });
  #undo = make("button", { class: "undo", "aria-keyshortcuts": "u", hidden: "" }, "Undo");
  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();
  /** @type {string | null} */
  #verdict = null;
  #judge;

  /** @param {Record<string, string>} verdicts @param {(judgement: string | null) => void} judge */
  constructor(verdicts, judge) {
    this.#judge = judge;
    const footer = make("div", { class: "verdicts" });
    this.element.append(this.#forecasts, footer);
    if (chrome.extension.inIncognitoContext) {
      footer.append(make("p", { class: "note" }, "Nothing from a private window is stored, so it takes no verdicts."));
      return;
    }
    for (const [judgement, words] of Object.entries(verdicts)) {
      const key = VERDICT_KEYS[judgement];
      const button = make("button", { "aria-keyshortcuts": key }, words, make("kbd", { "aria-hidden": "true" }, key));
      button.addEventListener("click", (event) => this.#give(event, judgement));
      this.#buttons.set(judgement, button);
    }
    this.#undo.addEventListener("click", (event) => this.#give(event, null));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    footer.append(
      make("div", { class: "choices", role: "group", "aria-label": "Your verdict" }, ...this.#buttons.values()),
      make("p", { class: "saving note" }, this.#status, this.#undo),
    );
    this.say("Your verdict teaches the next model. It stays on this machine.");
  }

  /** @param {Worded} question */
  show({ outcomes, basis, notice, verdict }) {
    const footnote = make("div", { class: "basis" }, make("p", {}, basis));
    if (notice) footnote.append(make("p", { class: "notice" }, notice));
    this.#forecasts.replaceChildren(...outcomes.map(outcomeSection), footnote);
    for (const [judgement, button] of this.#buttons) button.setAttribute("aria-pressed", String(judgement === verdict));
    if (verdict !== this.#verdict) this.say(verdict ? "Verdict saved." : "Verdict withdrawn.");
    if (verdict === null && this.#undo.matches(":focus")) this.element.focus();
    this.#undo.hidden = verdict === null;
    this.#verdict = verdict;
  }

  /** @param {string} text */
  say(text) {
    this.#status.textContent = text;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const judgement = Object.keys(VERDICT_KEYS).find((name) => VERDICT_KEYS[name] === event.key);
    if (judgement || event.key === "u") this.#give(event, judgement ?? null);
  }

  /** The page's scripts can reach these buttons, but cannot make a trusted event.
   * @param {Event} event @param {string | null} judgement */
  #give(event, judgement) {
    if (!event.isTrusted || !this.element.matches(":popover-open") || judgement === this.#verdict) return;
    this.say("Saving…");
    this.#judge(judgement);
  }
}
