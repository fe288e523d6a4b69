// Reads and misses over time, with the read rate and the outages.
import { byId, element } from "./common.js";

const MOST_OUTAGES_LISTED = 20;
const BAR_ROOM = 0.9; // The rest is for the mark of a read rate of 100%.

const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const percent = (share) => `${100 * share}%`;

export function formatTime(time, withSeconds = false) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? undefined : "short";
  return date.toLocaleString([], { dateStyle: day, timeStyle: withSeconds ? "medium" : "short" });
}

// A refused code has been read too. The rate is rounded down, so that one miss never shows as 100%.
function describe(counts) {
  const [read, refused, missed] = counts.map((count) => count.toLocaleString());
  const rate = sum(counts) && `read rate ${Math.floor((1000 * (counts[0] + counts[1])) / sum(counts)) / 10}%`;
  return [`${read} read`, counts[1] && `${refused} refused`, `${missed} missed`, rate].filter(Boolean).join(", ");
}

function styled(made, style) {
  Object.assign(made.style, style);
  return made;
}

export function showPlot({ since_us: since, until_us: until, step_us: step, bars, outages }, choose) {
  const tallest = Math.max(1, ...bars.map(sum));
  const part = (grade, count) =>
    count && styled(element("i", grade), { height: `max(2px, ${percent((BAR_ROOM * count) / tallest)})` });
  const columns = bars.map((counts, index) => {
    const [read, refused, missed] = counts;
    const start = since + index * step;
    const rate = sum(counts) && styled(element("b", ""), { top: percent((0.97 * missed) / sum(counts)) });
    const column = element("button", "", part("bad", missed), part("refused", refused), part("good", read), rate);
    column.title = `${formatTime(start / 1000)}: ${describe(counts)}`;
    return Object.assign(column, { tabIndex: -1, onclick: () => choose(start, start + step) });
  });
  const place = (time) => (Math.max(since, Math.min(time ?? until, until)) - since) / (bars.length * step);
  const bands = outages.map(({ began_us: began, ended_us: ended }) =>
    styled(element("div", "outage"), { left: percent(place(began)), width: percent(place(ended) - place(began)) }),
  );
  byId("plot").replaceChildren(...bands, ...columns);
  byId("totals").textContent = describe([0, 1, 2].map((index) => sum(bars.map((bar) => bar[index]))));
  const labels = [formatTime(since / 1000), "white marks: read rate", formatTime(until / 1000)];
  byId("axis").replaceChildren(...labels.map((text) => element("span", "", text)));
  listOutages(outages);
}

function listOutages(outages) {
  const [summary, list] = Object.assign(byId("outages"), { hidden: !outages.length }).children;
  summary.textContent = `${outages.length} ${outages.length === 1 ? "outage" : "outages"}, hatched in the plot`;
  const line = ({ began_us: began, ended_us: ended, cause }) =>
    element("li", "", `${formatTime(began / 1000, true)} to ${ended ? formatTime(ended / 1000, true) : "now"}: ${cause}`);
  list.replaceChildren(...outages.slice(-MOST_OUTAGES_LISTED).reverse().map(line));
}
