// Verdicts, skips and undoing them.

import { messageOf, post } from "./common.js";
import { keyOf } from "./list.js";

// Keys pressed behind a save this slow were pressed blind.
const PATIENCE_MS = 2000;

export class Shift {
  /** @type {{row: HTMLElement, reverse: () => unknown}[]} */
  #done = [];
  #turn = Promise.resolve();
  #interruptions = 0;

  /**
   * @param {import("./list.js").RowList} list
   * @param {() => string} currentView
   * @param {(news: string, isProblem?: boolean) => void} tell
   */
  constructor(list, currentView, tell) {
    this.list = list;
    this.currentView = currentView;
    this.tell = tell;
  }

  /**
   * Runs actions in the order typed, each once the last verdict is saved.
   * After a failure those waiting are dropped, because they would fall on the wrong row.
   * @param {() => unknown} action
   */
  inTurn(action) {
    const interruptions = this.#interruptions;
    this.#turn = this.#turn.then(async () => {
      if (interruptions !== this.#interruptions) return;
      let slow = false;
      const timer = setTimeout(() => {
        slow = true;
        this.tell("Saving…");
      }, PATIENCE_MS);
      try {
        await action();
        if (slow) this.#interruptions++;
      } catch (error) {
        this.#interruptions++;
        this.tell(`Not saved. ${messageOf(error)}`, true);
      } finally {
        clearTimeout(timer);
      }
    });
  }

  /** @param {string} verdict */
  async judge(verdict) {
    const row = this.list.selected;
    if (!row) return;
    const earlier = row.dataset.verdict ?? "";
    await this.#save(row, verdict);
    this.#finish(row, row.querySelector(".verdict")?.textContent ?? "Saved", () => this.#save(row, earlier));
  }

  skip() {
    const row = this.list.selected;
    if (!row) return;
    const earlier = row.matches(".skipped");
    this.list.setSkipped(keyOf(row), true);
    this.#finish(row, "Skipped", () => this.list.setSkipped(keyOf(row), earlier));
  }

  async undo() {
    const last = this.#done.at(-1);
    if (!last) return this.tell("Nothing to undo.");
    await last.reverse();
    this.#done.pop();
    this.list.select(this.list.shownRow(keyOf(last.row)) ?? this.list.selected);
    this.#report("Undone", last.row);
  }

  /**
   * @param {HTMLElement} row
   * @param {string} verdict Empty to withdraw it.
   */
  async #save(row, verdict) {
    const { site = "", question = "" } = row.dataset;
    const reply = await (await post("/queue/verdict", { site, question, verdict, view: this.currentView() })).json();
    if (reply.row) this.list.put(keyOf(row), reply.row);
    if (row === this.list.selected) this.list.onSelect(row);
  }

  /**
   * @param {HTMLElement} row
   * @param {string} what
   * @param {() => unknown} reverse
   */
  #finish(row, what, reverse) {
    this.#done.push({ row, reverse });
    this.#report(what, row);
    this.list.moveOnFrom(row);
  }

  /**
   * @param {string} what
   * @param {HTMLElement} row
   */
  #report(what, row) {
    this.tell(`${what}: ${row.querySelector(".title")?.textContent}`);
  }
}
