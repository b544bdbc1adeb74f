import { byId, count, duration, element, shape } from "./dom.js";
import { growth, mean, parse, quantile, total } from "./metrics.js";

const WINDOW_MS = 120_000;
// A longer pause between scrapes, as in a hidden tab, is drawn as a gap.
const GAP_MS = 10_000;
const WIDTH = 240;
const HEIGHT = 64;

const inMs = (seconds) => (seconds === null ? null : seconds * 1000);
const tokenRate = (kind) => (steps, seconds) => total(steps, "baton_tokens_total", `kind="${kind}"`) / seconds;

const plots = [
  { id: "prompt-rate", title: "Prompt tokens per second", role: "prefill", format: count, read: tokenRate("prompt") },
  {
    id: "first-token",
    title: "Time to first token, mean",
    role: "prefill",
    format: duration,
    dots: true,
    read: (steps) => inMs(mean(steps, "baton_time_to_first_token_seconds")),
  },
  { id: "output-rate", title: "Output tokens per second", role: "decode", format: count, read: tokenRate("generated") },
  {
    id: "inter-token",
    title: "Time between tokens, p99",
    role: "decode",
    format: duration,
    dots: true,
    read: (steps) => inMs(quantile(steps, "baton_inter_token_latency_seconds", 0.99)),
  },
].map(mount);

let previous = null;

function mount(plot) {
  const latest = element("output", "", "–");
  const peak = element("span", "peak");
  const canvas = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true });
  const axis = element("div", "figures", element("span", "", "2 min ago"), peak, element("span", "", "now"));
  const figure = element("figure", `panel ${plot.role}`, element("figcaption", "", plot.title), latest, canvas, axis);
  latest.ariaLive = "off";
  figure.id = plot.id;
  byId("plots").append(figure);
  return { ...plot, latest, peak, canvas, points: [] };
}

function draw(plot, now) {
  plot.points = plot.points.filter(({ time }) => now - time <= WINDOW_MS);
  const highest = Math.max(0, ...plot.points.map(({ value }) => value));
  const x = ({ time }) => (WIDTH * (1 - (now - time) / WINDOW_MS)).toFixed(1);
  const y = ({ value }) => (HEIGHT * (1 - (0.9 * value) / (highest || 1))).toFixed(1);
  const runs = [];
  plot.points.forEach((point, i) => {
    if (i === 0 || plot.dots || point.time - plot.points[i - 1].time > GAP_MS) runs.push([]);
    runs.at(-1).push(point);
  });
  const through = (run) => run.map((point) => `${x(point)},${y(point)}`).join(" ");
  const areas = runs.map((run) => `M${x(run[0])},${HEIGHT} ${through(run)} V${HEIGHT}Z`);
  plot.canvas.replaceChildren(
    shape("path", { class: "area", d: areas.join("") }),
    shape("path", { class: plot.dots ? "dots" : "line", d: runs.map((run) => `M${through(run)}h0`).join("") }),
  );
  plot.latest.textContent = plot.points.length === 0 ? "–" : plot.format(plot.points.at(-1).value);
  plot.peak.textContent = highest > 0 ? `peak ${plot.format(highest)}` : "";
}

/** Takes the text of a scrape, or null for one that failed. */
export function plotScrape(text) {
  const time = performance.now();
  const current = text === null ? null : { time, series: parse(text) };
  const steps = current && previous && time - previous.time <= GAP_MS ? growth(previous.series, current.series) : null;
  for (const plot of plots) {
    const value = steps === null ? null : plot.read(steps, (time - previous.time) / 1000);
    if (value !== null) plot.points.push({ time, value });
    draw(plot, time);
  }
  previous = current;
}
