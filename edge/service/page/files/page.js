// The daemon's state, and the start of the page's parts.
import { clearAiming, showAiming } from "./aiming.js";
import { Refusal, ask, byId, element, gradeOfVerdict, repeat } from "./common.js";
import { startHistory } from "./history.js";

const PAUSE_MS = 100;
const PAUSE_AFTER_FAILURE_MS = 1000;
const SILENCE_MS = 2000;
const STATUS_GRADES = { reading: "good", "waiting for a trigger": "region", "reading, but not storing": "marginal" };

function showStatus(status, faults, warnings = []) {
  Object.assign(byId("status"), { textContent: status, className: `chip ${STATUS_GRADES[status] ?? "bad"}` });
  const lines = [
    ...faults.map((line) => element("li", "bad", line)),
    ...warnings.map((line) => element("li", "marginal", line)),
  ];
  // Left alone if unchanged, so that a message can be selected.
  if (lines.map((line) => line.textContent).join("") !== byId("problems").textContent) {
    byId("problems").replaceChildren(...lines);
  }
}

function showVerdict(record) {
  const chip = Object.assign(byId("verdict"), { hidden: !record });
  if (!record) return;
  chip.className = `chip ${gradeOfVerdict(record.verdict)}`;
  Object.assign(chip, { textContent: record.verdict, title: record.reason ?? "The last record's verdict" });
}

function showSilence(error) {
  if (error instanceof Refusal) showStatus("no access", [error.message]);
  else showStatus("no answer", ["The daemon does not answer."]);
  showVerdict(null);
  clearAiming();
}

async function refresh() {
  // A frozen daemon takes the connection and says nothing, so the page does not wait for the request to fail.
  const silence = setTimeout(showSilence, SILENCE_MS);
  try {
    const state = await ask("state").finally(() => clearTimeout(silence));
    byId("name").textContent = `${state.device} · ${state.source}`;
    if (state.has_frames) await showAiming(state);
    else clearAiming();
    showStatus(state.status, state.faults, state.warnings);
    showVerdict(state.last_record);
  } catch (error) {
    showSilence(error);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_AFTER_FAILURE_MS));
  }
}

repeat(refresh, PAUSE_MS);
startHistory();
