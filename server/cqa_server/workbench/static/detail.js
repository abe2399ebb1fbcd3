// The pane that shows the selected question.

import { ask, showProblem } from "./common.js";
import { keyOf } from "./list.js";

// The asker's record and similar questions cost more, so they wait until the cursor rests.
const REST_MS = 80;

export class Detail {
  #loading = new AbortController();
  #shownKey = "";

  /**
   * @param {HTMLElement} element
   * @param {() => string} currentView
   */
  constructor(element, currentView) {
    this.element = element;
    this.currentView = currentView;
  }

  /** Whether what it shows is the selected question, and not the one before. */
  get isCurrent() {
    return this.element.ariaBusy !== "true";
  }

  get comment() {
    return this.element.querySelector("textarea");
  }

  /** @param {HTMLElement | null} row */
  async show(row) {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    const key = row ? keyOf(row) : "";
    const isRefresh = key === this.#shownKey;
    this.element.ariaBusy = String(!isRefresh);
    /** @param {string} part */
    const load = async (part) => {
      const { site = "", question = "" } = row?.dataset ?? {};
      const query = new URLSearchParams({ site, question, view: this.currentView() });
      return (await ask(`/queue/${part}?${query}`, { signal })).text();
    };
    /** @type {Element} */
    let target = this.element;
    try {
      const html = row ? await load("question") : "";
      if (isRefresh) this.#refresh(html);
      else this.element.innerHTML = html;
      this.#arrived(key);
      if (!row) return;
      target = this.element.querySelector("#context") ?? target;
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
      target.innerHTML = await load("context");
    } catch (error) {
      if (signal.aborted) return;
      showProblem(target, error);
      this.#arrived(key);
    }
  }

  /** @param {string} key */
  #arrived(key) {
    if (key !== this.#shownKey) this.element.scrollTop = 0;
    this.#shownKey = key;
    this.element.ariaBusy = "false";
  }

  /**
   * Keeps the reader's place, and a comment that they are rewording.
   * @param {string} html
   */
  #refresh(html) {
    const { comment, element } = this;
    const [top, context, wasTyping] = [element.scrollTop, element.querySelector("#context"), comment?.matches(":focus")];
    element.innerHTML = html;
    if (context) element.querySelector("#context")?.replaceWith(context);
    if (comment && (wasTyping || comment.value !== comment.defaultValue)) this.comment?.replaceWith(comment);
    if (wasTyping) comment?.focus();
    element.scrollTop = top;
  }
}
