import { byId, count, duration, element, shape } from "./dom.js";
import { growth, mean, parse, quantile, total } from "./metrics.js";
import { PromptRate } from "./prompt-rate.js";

const WINDOW_MS = 120_000;
// A longer pause between polls, as in a hidden tab, is drawn as a gap.
const GAP_MS = 10_000;
const WIDTH = 240;
const HEIGHT = 64;

const inMs = (seconds) => (seconds === null ? null : seconds * 1000);
const tokenRate = ({ steps, seconds }, kind) => steps && total(steps, "baton_tokens_total", `kind="${kind}"`) / seconds;

/** The frontend's own count grows only when a whole prompt has been read, so it is the second choice. */
function readPromptRate(poll) {
  if (PromptRate.isTold(poll.workers)) return promptRate.read(poll.workers, poll.time);
  return poll.steps && Math.max(0, tokenRate(poll, "prompt") - tokenRate(poll, "cached"));
}

// `read` gives null when a poll has no figure. Lines then break; dots stand for events, and the latest one is shown.
const plots = [
  { id: "prompt-rate", title: "Prompt tokens per second", role: "prefill", format: count, read: readPromptRate },
  {
    id: "first-token",
    title: "Time to first token, mean",
    role: "prefill",
    format: duration,
    dots: true,
    read: ({ steps }) => steps && inMs(mean(steps, "baton_time_to_first_token_seconds")),
  },
  {
    id: "output-rate",
    title: "Output tokens per second",
    role: "decode",
    format: count,
    read: (poll) => tokenRate(poll, "generated"),
  },
  {
    id: "inter-token",
    title: "Time between tokens, p99",
    role: "decode",
    format: duration,
    dots: true,
    read: ({ steps }) => steps && inMs(quantile(steps, "baton_inter_token_latency_seconds", 0.99)),
  },
].map(mount);

/** The last poll, unless one has failed since. */
let previous = null;
let promptRate = new PromptRate();

function mount(plot) {
  const latest = element("output", "", "–");
  const peak = element("span", "peak");
  const canvas = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true });
  const axis = element("div", "figures", element("span", "", "2 min ago"), peak, element("span", "", "now"));
  const figure = element("figure", `panel ${plot.role}`, element("figcaption", "", plot.title), latest, canvas, axis);
  latest.ariaLive = "off";
  figure.id = plot.id;
  byId("plots").append(figure);
  return { ...plot, latest, peak, canvas, points: [], unbroken: false };
}

function draw(plot, now) {
  plot.points = plot.points.filter(({ time }) => now - time <= WINDOW_MS);
  const highest = Math.max(0, ...plot.points.map(({ value }) => value));
  const x = ({ time }) => (WIDTH * (1 - (now - time) / WINDOW_MS)).toFixed(1);
  const y = ({ value }) => (HEIGHT * (1 - (0.9 * value) / (highest || 1))).toFixed(1);
  const runs = [];
  plot.points.forEach((point, i) => {
    if (i === 0 || plot.dots || !point.joined) runs.push([]);
    runs.at(-1).push(point);
  });
  const through = (run) => run.map((point) => `${x(point)},${y(point)}`).join(" ");
  const areas = runs.map((run) => `M${x(run[0])},${HEIGHT} ${through(run)} V${HEIGHT}Z`);
  plot.canvas.replaceChildren(
    shape("path", { class: "area", d: areas.join("") }),
    shape("path", { class: plot.dots ? "dots" : "line", d: runs.map((run) => `M${through(run)}h0`).join("") }),
  );
  plot.peak.textContent = highest > 0 ? `peak ${plot.format(highest)}` : "";
}

/** Takes the workers of /v1/cluster, and the text of a scrape or null. */
export function plotPoll(workers, scrape) {
  const time = performance.now();
  const before = previous && time - previous.time <= GAP_MS ? previous : null;
  if (before === null) promptRate = new PromptRate();
  const series = scrape === null ? null : parse(scrape);
  const steps = before?.series && series ? growth(before.series, series) : null;
  const poll = { time, workers, steps, seconds: before && (time - before.time) / 1000 };
  for (const plot of plots) {
    const value = plot.read(poll);
    if (value !== null) plot.points.push({ time, value, joined: plot.unbroken && before !== null });
    plot.unbroken = value !== null;
    draw(plot, time);
    const shown = plot.dots ? (plot.points.at(-1)?.value ?? null) : value;
    plot.latest.textContent = shown === null ? "–" : plot.format(shown);
  }
  previous = { time, series };
  byId("plots").classList.remove("stale");
}

/** A poll has failed: the past stays in view, and nothing is claimed of the present. */
export function plotSilence() {
  previous = null;
  for (const plot of plots) {
    draw(plot, performance.now());
    plot.latest.textContent = "–";
  }
  byId("plots").classList.add("stale");
}

/** Empties the plots, and says why in a few words. */
export function blankPlots(reason) {
  plots.forEach((plot) => (plot.points = []));
  plotSilence();
  plots.forEach((plot) => (plot.peak.textContent = reason));
}
