// The view and filters. They live in the address, and a cookie brings them back next time.

import { fieldsOf } from "./common.js";

const TYPING_PAUSE_MS = 250;
const REMEMBERED_SECONDS = 365 * 24 * 3600;

export class Filters {
  #timer = 0;
  #applied = "";

  /**
   * @param {HTMLFormElement} form
   * @param {HTMLElement} views
   * @param {() => void} onChange
   */
  constructor(form, views, onChange) {
    this.form = form;
    this.onChange = onChange;
    this.tabs = [...views.querySelectorAll("a")];
    this.view = this.tabs.find((tab) => tab.ariaCurrent)?.dataset.view ?? "";
    this.#record();
    form.addEventListener("input", ({ target }) => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.apply(), target instanceof HTMLInputElement ? TYPING_PAUSE_MS : 0);
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    for (const tab of this.tabs) {
      tab.addEventListener("click", (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        this.view = tab.dataset.view ?? "";
        this.apply();
      });
    }
  }

  get query() {
    return this.#applied;
  }

  apply() {
    if (this.#queryFor(this.view) === this.#applied) return;
    this.#record();
    this.onChange();
  }

  /**
   * @param {Record<string, number>} counts
   * @param {string[]} sites
   */
  show(counts, sites) {
    for (const tab of this.tabs) {
      tab.querySelector(".count")?.replaceChildren(String(counts[tab.dataset.view ?? ""]));
    }
    const choice = /** @type {HTMLSelectElement} */ (this.form.elements.namedItem("site"));
    const offered = new Set([...choice.options].map((option) => option.value));
    choice.append(...sites.filter((site) => !offered.has(site)).map((site) => new Option(site)));
  }

  /** @param {string} view */
  #queryFor(view) {
    const fields = { view: view === this.tabs[0].dataset.view ? "" : view, ...fieldsOf(this.form) };
    return String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value.trim())));
  }

  #record() {
    this.#applied = this.#queryFor(this.view);
    history.replaceState(null, "", this.#applied ? `?${this.#applied}` : location.pathname);
    document.cookie = `cqa-filters=${this.#applied}; max-age=${REMEMBERED_SECONDS}; path=/; samesite=lax`;
    for (const tab of this.tabs) {
      const view = tab.dataset.view ?? "";
      tab.ariaCurrent = view === this.view ? "true" : null;
      tab.search = this.#queryFor(view) || `view=${view}`;
    }
  }
}
