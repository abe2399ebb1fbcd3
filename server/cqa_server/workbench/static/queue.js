// The queue page: joins the list, the detail pane, the filters, the keys and the socket.

import { find, showHtml } from "./common.js";
import { connect } from "./connection.js";
import { Detail } from "./detail.js";
import { Filters } from "./filters.js";
import { bindKeys } from "./keys.js";
import { RowList, keyOf } from "./list.js";
import { Shift } from "./shift.js";

// An empty list waits this long for scoring to finish, so that its first row is the true first.
const FIRST_RANKING_MS = 3000;
// The page comes with its first rows. Fetching the rest at once would hold up their painting.
const PAINTING_MS = 100;
const PAGE_OF_ROWS = 10;

const empty = find("#empty", HTMLElement);
const news = find("#news", HTMLElement);
const offline = find("#offline", HTMLElement);
const rerank = find("#rerank", HTMLElement);

const filters = new Filters(find("#filters", HTMLFormElement), find("#views", HTMLElement), () => listen(true));
const detail = new Detail(find("#detail", HTMLElement), () => filters.view);
const list = new RowList(find("#rows", HTMLElement), (row) => detail.show(row));
const shift = new Shift(list, () => filters.view, tell);

let disconnect = () => {};
let firstRanking = 0;

/** @param {string} text */
function tell(text, isProblem = false) {
  news.textContent = text;
  news.classList.toggle("problem", isProblem);
}

/** @param {boolean} startAfresh */
function listen(startAfresh) {
  clearTimeout(connecting);
  disconnect();
  disconnect = connect(
    filters.query,
    (update) => {
      if (startAfresh) list.clear();
      startAfresh = false;
      show(update);
    },
    () => (offline.hidden = false),
  );
}

/** @param {import("./connection.js").Update} update */
function show({ order, rows, counts, sites, unscored, ...around }) {
  const changed = Object.keys(rows).filter((key) => list.put(key, rows[key]));
  if (list.selected && (changed.includes(keyOf(list.selected)) || !offline.hidden)) detail.show(list.selected);
  offline.hidden = true;
  list.setOrder(order);
  // Rows hold still for every change but the forgetting of their site.
  if (list.rows.some((row) => !sites.includes(row.dataset.site ?? ""))) list.rankAgain();
  filters.show(counts, sites);
  showHtml(empty, around.empty);
  showHtml(find("#footer", HTMLElement), around.footer);
  if (list.selected || !unscored) arrange();
  else if (order.length) firstRanking ||= setTimeout(arrange, FIRST_RANKING_MS);
  reflectList();
}

function arrange() {
  clearTimeout(firstRanking);
  firstRanking = 0;
  list.arrange();
  reflectList();
}

function reflectList() {
  empty.hidden = !list.element.hidden;
  rerank.hidden = !list.isOutOfRank;
  if (document.activeElement === document.body) list.element.focus({ preventScroll: true });
}

function rankAgain() {
  list.rankAgain();
  reflectList();
}

async function copyComment() {
  if (!detail.isCurrent || !detail.comment) return;
  const { value } = detail.comment;
  await navigator.clipboard.writeText(value).then(
    () => tell(`Copied: ${value}`),
    () => tell("The browser did not allow copying. Select the comment and copy it.", true),
  );
}

/** @param {KeyboardEvent} [event] */
function scrollDetail(event) {
  detail.element.scrollBy({ top: detail.element.clientHeight * (event?.shiftKey ? -0.8 : 0.8) });
}

/** @param {() => unknown} action */
const inTurn = (action) => ({ run: () => shift.inTurn(action) });
/** @param {number} step */
const moving = (step) => ({ ...inTurn(() => list.move(step)), repeats: true });

bindKeys(
  {
    j: moving(1),
    k: moving(-1),
    ArrowDown: { ...moving(1), native: true },
    ArrowUp: { ...moving(-1), native: true },
    PageDown: { ...moving(PAGE_OF_ROWS), native: true },
    PageUp: { ...moving(-PAGE_OF_ROWS), native: true },
    Home: { ...moving(-Infinity), native: true },
    End: { ...moving(Infinity), native: true },
    g: inTurn(() => shift.judge("good")),
    e: inTurn(() => shift.judge("edit")),
    c: inTurn(() => shift.judge("close")),
    x: inTurn(() => shift.judge("spam")),
    s: inTurn(() => shift.skip()),
    u: inTurn(() => shift.undo().then(reflectList)),
    r: inTurn(rankAgain),
    o: { run: () => detail.isCurrent && document.getElementById("site-link")?.click() },
    y: { run: copyComment },
    " ": { run: scrollDetail, repeats: true, native: true },
    "/": { run: () => find("[name=words]", HTMLInputElement).select() },
    "?": { run: () => find("#help", HTMLDialogElement).showModal() },
    ...Object.fromEntries(filters.tabs.map((tab, index) => [index + 1, inTurn(() => tab.click())])),
  },
  list.element,
  () => {
    filters.apply();
    list.element.focus();
  },
);
rankAgain();
const connecting = setTimeout(() => listen(false), list.selected ? PAINTING_MS : 0);
