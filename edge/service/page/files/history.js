// The log's events, newest first. A row is never redrawn, so its text can be selected while events keep coming.
import { Refusal, address, ask, byId, element, gradeOfVerdict, joined, repeat } from "./common.js";
import { formatTime, showPlot } from "./plot.js";

const PAUSE_MS = 500;
const PLOT_PAUSE_MS = 3000;
const TYPING_PAUSE_MS = 250;
const MOST_ROWS = 500;

const [form, list] = [byId("filter"), byId("events")];
let chosenBar = {};
// The filter, and how far the list reaches. An answer for an earlier one is dropped.
let shown;

export async function startHistory() {
  let typing;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(restart, TYPING_PAUSE_MS);
  });
  byId("older").addEventListener("click", () => reporting(addOlder));
  await restart();
  if (shown.newest && !list.children.length && form.period.value) {
    form.period.value = "";
    await restart();
  }
  repeat(() => (shown.hasFailed ? restart() : reporting(addNewer)), PAUSE_MS);
  repeat(() => reporting(refreshPlot), PLOT_PAUSE_MS);
}

async function restart() {
  const query = { zone: -new Date().getTimezoneOffset() };
  if (form.period.value === "bar") Object.assign(query, chosenBar);
  else if (form.period.value) query.period = form.period.value;
  if (form.text.value) query.text = form.text.value;
  if (form.misses.checked) query.misses = 1;
  const mine = (shown = { query });
  byId("download").href = address("events.csv", query);
  list.replaceChildren();
  mine.hasFailed = !(await reporting(() => Promise.all([addOlder(), refreshPlot()])));
}

async function reporting(task) {
  try {
    await task(shown);
    return true;
  } catch (error) {
    byId("note").textContent = error instanceof Refusal ? error.message : "The history is not up to date.";
    return false;
  }
}

// A search of a large log answers in parts, some of them empty.
async function addOlder(mine = shown) {
  byId("older").hidden = true;
  mine.isSearching = true;
  let found;
  try {
    do {
      found = await ask("events", { ...mine.query, ...(mine.before && { before: mine.before }) });
      if (mine !== shown) return;
      mine.newest ??= found.newest;
      mine.before = found.before;
      list.append(...found.events.map(makeRow));
      showNote();
    } while (found.before && !found.events.length);
  } finally {
    mine.isSearching = false;
    if (mine === shown) byId("older").hidden = !mine.before;
  }
  showNote();
}

async function addNewer(mine) {
  if (mine.newest === undefined || isHeld()) return showNote();
  const found = await ask("events", { ...mine.query, after: mine.newest });
  if (mine !== shown || isHeld()) return;
  if (found.before || found.newest < mine.newest) return restart(); // More than one answer holds, or another log.
  mine.newest = found.newest;
  list.prepend(...found.events.map(makeRow));
  while (found.events.length && list.children.length > MOST_ROWS) {
    mine.before = Number(list.lastChild.dataset.seq) + 1;
    list.lastChild.remove();
    byId("older").hidden = false;
  }
  showNote();
}

// Rows must not move under someone who is reading them.
function isHeld() {
  const selection = getSelection();
  const isScrolled = list.scrollTop > 0 || list.getBoundingClientRect().top < 0;
  return list.querySelector("[open]") || isScrolled || (!selection.isCollapsed && list.contains(selection.anchorNode));
}

function showNote() {
  const empty = list.children.length ? "" : "No event matches.";
  const held = isHeld() ? "New events wait until rows are closed and the list is at its top." : "";
  byId("note").textContent = shown.isSearching ? "Searching…" : empty || held;
}

async function refreshPlot(mine = shown) {
  const plot = await ask("plot", mine.query);
  if (mine === shown) showPlot(plot, chooseBar);
}

function chooseBar(since, until) {
  chosenBar = { since, until };
  form.period.querySelector("[value=bar]").textContent = `From ${formatTime(since / 1000)}`;
  form.period.value = "bar";
  restart();
}

function makeRow(event) {
  const { seq, time, kind, verdict, format, text, reason, crop } = event;
  const grade = verdict ? gradeOfVerdict(verdict) : { read: "", rejected: "refused", "no-read": "bad" }[kind];
  const outcome = verdict ?? { rejected: "refused", "no-read": "no read" }[kind];
  const heading = outcome && element("span", `line ${grade}`, reason ? `${outcome}: ${reason}` : outcome);
  const when = formatTime(time, true) + (event.clock_synced ? "" : " (unsynced)");
  const small = element("small", "line", joined(`event ${seq}`, when, format));
  const lines = element("div", "", heading, text && element("code", "", text), small);
  const details = element("details", "", element("summary", "", lines, crop && makePicture(crop)));
  details.addEventListener("toggle", () => details.children.length === 1 && reporting(() => openRow(details, event)));
  const row = element("li", "", details);
  row.dataset.seq = seq;
  return row;
}

// Old crops are deleted before their events.
function makePicture(crop) {
  const picture = Object.assign(new Image(), { loading: "lazy", alt: "The label that was not read" });
  return Object.assign(picture, { src: address(`crops/${crop}`), onerror: () => picture.remove() });
}

async function openRow(details, { seq, crop }) {
  const whole = await ask("event", { seq });
  const codes = whole?.codes.flatMap(({ name, text, shown: escaped }) => [
    element("div", "code", element("small", "", name), text && makeCopyButton(text)),
    element("pre", "", escaped ?? "–"),
  ]);
  const facts = whole?.facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  const parts = whole ? [...codes, crop && makePicture(crop), element("dl", "", ...facts)] : ["No longer in the log."];
  if (details.children.length === 1) details.append(element("div", "whole", ...parts));
}

// navigator.clipboard exists only on HTTPS and localhost, and a Pi's page is neither.
function makeCopyButton(text) {
  const button = element("button", "", "Copy");
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    button.textContent = "Copied";
  };
  button.addEventListener("click", () => {
    document.addEventListener("copy", fill);
    document.execCommand("copy");
    document.removeEventListener("copy", fill);
  });
  return button;
}
