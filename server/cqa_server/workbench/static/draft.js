// Scores the draft as it is typed, one request at a time.

import { fieldsOf, find, post, showHtml, showProblem } from "./common.js";

const TYPING_PAUSE_MS = 200;

const form = find("#draft", HTMLFormElement);
const result = find("#result", HTMLElement);
let timer = 0;
let latest = Promise.resolve();
let assessed = "";

async function assess() {
  const fields = fieldsOf(form);
  if (JSON.stringify(fields) === assessed) return;
  result.ariaBusy = "true";
  try {
    showHtml(result, await (await post("/draft", fields)).text());
    assessed = JSON.stringify(fields);
  } catch (error) {
    showProblem(result, error);
    assessed = "";
  }
  result.ariaBusy = "false";
}

function assessSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => (latest = latest.then(assess)), TYPING_PAUSE_MS);
}

form.addEventListener("input", assessSoon);
form.addEventListener("submit", (event) => event.preventDefault());
for (const example of form.querySelectorAll("button")) {
  example.addEventListener("click", () => {
    for (const [name, value] of Object.entries(example.dataset)) {
      /** @type {HTMLInputElement} */ (form.elements.namedItem(name)).value = value ?? "";
    }
    assessSoon();
  });
}
