// The live picture, and what each label in it needs.
import { byId, element, joined } from "./common.js";

const LINGER_MS = 4000; // A belt takes a label away before anyone has read about it.
const MOST_LISTED = 12;
const MOST_CAPTIONS = 40;
const GAP = 2;
const SIZE_WORDS = { good: "large enough", marginal: "small", bad: "too small" };
const SHARPNESS_WORDS = { good: "sharp enough", marginal: "soft", bad: "too blurred" };

const recent = new Map();
const colourOf = (grade) => getComputedStyle(byId("legend").querySelector(`.${grade}`)).color;
const advice = ({ finding, remedy }) => (remedy ? `${finding}: ${remedy}` : finding);
const microseconds = (value) => `${Number(value.toPrecision(2)).toLocaleString()} µs`;

export async function showAiming(state) {
  const stages = Object.entries(state.stage_ms);
  const total = stages.reduce((sum, [, ms]) => sum + ms, 0);
  showFigure("rate", state.frames_a_second.toFixed(1), `${total.toFixed(1)} ms each, ${state.dropped} dropped`);
  byId("rate-hint").title = joined(...stages.map(([name, ms]) => `${name} ${ms.toFixed(1)} ms`));
  if (!state.view) return;
  await drawView(state.view, state.region);
  placeCaptions(state.view);
  remember(state.view.labels);
  listLabels();
  showFigures(state);
}

export function clearAiming() {
  byId("view").className = "stale";
  recent.clear();
  for (const id of ["captions", "labels"]) byId(id).replaceChildren();
  for (const id of ["module", "sharpness", "exposure", "rate"]) showFigure(id);
}

async function drawView(view, region) {
  const picture = Object.assign(new Image(), { src: `data:image/jpeg;base64,${view.jpeg}` });
  await picture.decode();
  byId("view").className = "";
  byId("view").style.setProperty("--ratio", view.width / view.height);
  const canvas = Object.assign(byId("picture"), { width: picture.width, height: picture.height });
  const pen = canvas.getContext("2d");
  pen.drawImage(picture, 0, 0);
  pen.scale(picture.width / view.width, picture.height / view.height);
  pen.lineWidth = (2.5 * view.width) / canvas.clientWidth;
  pen.strokeStyle = colourOf("region");
  if (region) pen.strokeRect(...region);
  for (const { corners, grade } of view.labels) {
    pen.strokeStyle = colourOf(grade);
    pen.beginPath();
    for (const [x, y] of corners) pen.lineTo(x, y);
    pen.closePath();
    pen.stroke();
  }
}

// Each goes above its label, or else below it or further out. One that finds no room is left to the list.
function placeCaptions(view) {
  const layer = byId("captions");
  const [scale, width, height] = [layer.clientWidth / view.width, layer.clientWidth, layer.clientHeight];
  const labels = view.labels.toSorted((a, b) => (a.grade === "good") - (b.grade === "good")).slice(0, MOST_CAPTIONS);
  const captions = labels.map((label) => {
    const words = ["bad", "refused"].includes(label.grade) ? label.finding : (label.text ?? "");
    return element("div", label.grade, element("code", "", `#${label.number} ${words}`.trim()));
  });
  layer.replaceChildren(...captions);
  const sizes = captions.map((caption) => [caption.offsetWidth + 1, caption.offsetHeight]);
  const taken = [];
  labels.forEach(({ corners }, index) => {
    const [across, down] = sizes[index];
    const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis] * scale));
    const left = Math.max(0, Math.min(...xs, width - across));
    const [above, below, step] = [Math.min(...ys) - down - GAP, Math.max(...ys) + GAP, down + GAP];
    const isFree = (y) =>
      taken.every((box) => left >= box.right || left + across <= box.left || y >= box.bottom || y + down <= box.top);
    const top = [above, below, above + step, above - step, below + step]
      .map((y) => Math.max(0, Math.min(y, height - down)))
      .find(isFree);
    if (top === undefined) return captions[index].remove();
    taken.push({ left, top, right: left + across, bottom: top + down });
    Object.assign(captions[index].style, { left: `${left}px`, top: `${top}px` });
  });
}

function remember(labels) {
  const now = performance.now();
  for (const [number, label] of recent) {
    label.isGone = true;
    if (now - label.seen > LINGER_MS || label.grade === "unchecked") recent.delete(number);
  }
  for (const label of labels) recent.set(label.number, { ...label, seen: now });
}

function listLabels() {
  const isFine = (label) => ["good", "unchecked"].includes(label.grade);
  const listed = [...recent.values()].sort((a, b) => isFine(a) - isFine(b) || b.number - a.number);
  byId("labels").replaceChildren(
    ...listed.slice(0, MOST_LISTED).map((label) => {
      const words = label.sharpness_grade ? [SHARPNESS_WORDS[label.sharpness_grade]] : [];
      const measures = joined(
        label.format,
        label.size_grade && `${label.pixels_per_module.toFixed(1)} px, ${SIZE_WORDS[label.size_grade]}`,
        label.sharpness != null && [`sharpness ${label.sharpness}`, ...words].join(", "),
      );
      const name = element("code", "", `#${label.number} ${label.text ?? ""}`.trim());
      const row = element("li", label.grade, name, element("span", "", advice(label)), element("small", "", measures));
      row.classList.toggle("gone", Boolean(label.isGone));
      return row;
    }),
  );
}

// Sharpness is that of the middling label of late, so it holds steady on a belt. The others are of the worst.
function showFigures({ view, exposure_us: exposure }) {
  const sortedBy = (key) => [...recent.values()].filter((each) => each[key] != null).sort((a, b) => a[key] - b[key]);
  const [smallest] = sortedBy("pixels_per_module");
  if (smallest) {
    const hint = `${SIZE_WORDS[smallest.size_grade]} for label #${smallest.number}`;
    showFigure("module", smallest.pixels_per_module.toFixed(1), hint, smallest.size_grade);
  } else showFigure("module", "–", "no label in view");

  const bySharpness = sortedBy("sharpness");
  const middling = bySharpness[Math.floor(bySharpness.length / 2)];
  if (middling) {
    showFigure("sharpness", middling.sharpness, SHARPNESS_WORDS[middling.sharpness_grade], middling.sharpness_grade);
  } else showFigure("sharpness", view.sharpness_of_middle || "–", "in the middle; focus for the highest");

  const longest = sortedBy("longest_exposure_us")[0]?.longest_exposure_us;
  if (!longest) showFigure("exposure", "–", "no label is moving");
  else if (!exposure) showFigure("exposure", microseconds(longest), "set camera.exposure_us to this or less");
  else showFigure("exposure", microseconds(longest), `it is set to ${exposure} µs`, exposure > longest ? "bad" : "good");
}

function showFigure(id, value = "–", hint = "", grade = "") {
  Object.assign(byId(id), { textContent: value, className: grade ?? "" });
  byId(`${id}-hint`).textContent = hint;
}
