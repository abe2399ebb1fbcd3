// Verdicts, skips and undoing them.

import { messageOf, post } from "./common.js";
import { keyOf } from "./list.js";

// Keys pressed behind a save this slow were pressed blind.
const PATIENCE_MS = 2000;
const STEPS = "cqa-steps";
const MOST_STEPS = 500;
const REFUSED = 400;

/**
 * How a question stood before a verdict or, with `wasSkipped`, before a skip.
 * @typedef {{key: string, site: string, question: string, title: string, verdict: string, wasSkipped?: boolean}} Step
 */

export class Shift {
  /** @type {Step[]} They last as long as the tab. */
  #steps = JSON.parse(sessionStorage.getItem(STEPS) ?? "[]");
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
    const step = stepFrom(row);
    await this.#save(step, verdict);
    this.#finish(row, step, row.querySelector(".verdict")?.textContent ?? "Saved");
  }

  skip() {
    const row = this.list.selected;
    if (!row) return;
    const step = { ...stepFrom(row), wasSkipped: row.matches(".skipped") };
    this.list.setSkipped(step.key, true);
    this.#finish(row, step, "Skipped");
  }

  async undo() {
    const step = this.#steps.at(-1);
    if (!step) return this.tell("Nothing to undo.");
    try {
      if (step.wasSkipped === undefined) await this.#save(step, step.verdict);
      else this.list.setSkipped(step.key, step.wasSkipped);
    } catch (error) {
      // A question that has been forgotten must not block the steps before it.
      if (error instanceof Error && error.cause === REFUSED) this.#keep(this.#steps.slice(0, -1));
      throw error;
    }
    this.#keep(this.#steps.slice(0, -1));
    this.list.returnTo(step.key);
    this.tell(`Undone: ${step.title}`);
  }

  /**
   * @param {Step} step
   * @param {string} verdict Empty to withdraw it.
   */
  async #save({ key, site, question }, verdict) {
    const reply = await (await post("/queue/verdict", { site, question, verdict, view: this.currentView() })).json();
    if (reply.row) this.list.put(key, reply.row);
    const { selected } = this.list;
    if (selected && keyOf(selected) === key) this.list.onSelect(selected);
  }

  /**
   * @param {HTMLElement} row
   * @param {Step} step
   * @param {string} what
   */
  #finish(row, step, what) {
    this.#keep([...this.#steps, step].slice(-MOST_STEPS));
    this.tell(`${what}: ${step.title}`);
    this.list.moveOnFrom(row);
  }

  /** @param {Step[]} steps */
  #keep(steps) {
    this.#steps = steps;
    sessionStorage.setItem(STEPS, JSON.stringify(steps));
  }
}

/**
 * @param {HTMLElement} row
 * @returns {Step}
 */
function stepFrom(row) {
  const { site = "", question = "", verdict = "" } = row.dataset;
  return { key: keyOf(row), site, question, verdict, title: row.querySelector(".title")?.textContent ?? "" };
}
