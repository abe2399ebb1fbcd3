// Retraining from the track record page.

import { ask, find, messageOf, post } from "./common.js";

const POLL_MS = 400;

const site = find("#retraining", HTMLElement).dataset.site ?? "";
const query = new URLSearchParams({ site });
const button = find("#retraining button", HTMLButtonElement);
const bar = find("#retraining progress", HTMLProgressElement);
const status = find("#training", HTMLElement);

/** @typedef {{running: boolean, message: string, done?: number, total?: number | null, failed: boolean}} Training */

/** @param {Training} training */
function show({ running, message, done = 0, total, failed }) {
  const text = running ? `${message}…` : message;
  if (status.textContent !== text) status.textContent = text;
  status.classList.toggle("problem", failed);
  button.ariaDisabled = String(running);
  bar.hidden = !running;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

async function countLabels() {
  const { labels } = await (await ask(`/record/waiting?${query}`)).json();
  const count = labels === 1 ? "1 new label is" : `${labels ? labels.toLocaleString("en") : "No"} new labels are`;
  find("#waiting", HTMLElement).textContent = `${count} waiting. Labels are verdicts and settled questions.`;
}

async function refreshReport() {
  const page = new DOMParser().parseFromString(await (await ask(`/record?${query}`)).text(), "text/html");
  find("#report", HTMLElement).replaceChildren(...(page.querySelector("#report")?.childNodes ?? []));
}

/** @param {Promise<Response>} first */
async function follow(first) {
  try {
    /** @type {Training} */
    let training = await (await first).json();
    const wasRunning = training.running;
    while (training.running) {
      show(training);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      training = await (await ask(`/record/retrain?${query}`)).json();
    }
    if (wasRunning) await refreshReport();
    show(training);
    await countLabels();
  } catch (error) {
    show({ running: false, message: messageOf(error), failed: true });
  }
}

button.addEventListener("click", () => {
  if (button.ariaDisabled === "true") return;
  show({ running: true, message: "Starting", failed: false });
  follow(post("/record/retrain", { site }));
});
follow(ask(`/record/retrain?${query}`));
