// What a reply's "baton" objects say of one request: who served it, and where its time went.
import { count, counted, duration, element, size } from "./dom.js";

const LOCAL_REASONS = {
  never: "remote prefill is set to never",
  no_prefill_worker: "no prefill worker could take it",
  short: "too little of it was new to be worth a hand-over",
  idle_decode: "it was idle, and the prefill workers had a queue",
  lent_prefill: "it is an idle prefill worker, lent for the whole answer",
  scored: "the prompt's log probabilities were wanted",
  follows_stream: "it was reading the same start for another request",
  prefill_busy: "the prefill workers' queue was too long",
  slow_prefill: "the prefill workers would have been too slow",
  slow_link: "the link from the prefill workers is too slow",
  transfer_failed: "the hand-over from a prefill worker failed",
};

const arrow = () => element("span", "quiet", "→");

function handOver(report) {
  // Other engines tell no bytes, and some tell nothing until the answer has ended.
  const carried = [
    report.transport,
    report.transferred_tokens > 0 && counted(report.transferred_tokens, "token"),
    report.transferred_bytes > 0 && size(report.transferred_bytes),
  ];
  const transfer = element("span", "tag transfer", carried.filter(Boolean).join(" · "));
  return [element("span", "tag prefill", report.prefill_worker), arrow(), transfer, arrow()];
}

function stage({ worker, arrival, after_tokens: tokens }, index) {
  const generator = element("span", "tag decode", worker);
  if (index === 0) return [generator];
  return [arrow(), element("span", "tag", `${arrival} after ${counted(tokens, "token")}`), arrow(), generator];
}

function readLocally({ local_reason: reason }) {
  return `read the prompt itself${reason ? `: ${LOCAL_REASONS[reason] ?? reason}` : ""}`;
}

function cached(report) {
  const found = Object.entries(report.cached_tokens).filter(([, tokens]) => tokens > 0);
  const origins = found.map(([origin, tokens]) => `${count(tokens)} from ${origin === "peer" ? "a peer" : origin}`);
  const all = found.reduce((sum, [, tokens]) => sum + tokens, 0);
  return all > 0 && `${counted(all, "token")} cached: ${origins.join(", ")}`;
}

function path(reports) {
  const last = reports.at(-1);
  // After a resumption or a move, a report's transfer is no longer that of the prompt.
  const prompt = reports.findLast((report) => !report.path);
  const local = prompt?.transport === "none";
  const stages = (last.path ?? [{ worker: last.decode_worker }]).flatMap(stage);
  const notes = [
    local && `${last.path ? `${prompt.decode_worker} ` : ""}${readLocally(prompt)}`,
    cached(last),
    last.attempts > 1 && `${last.attempts} attempts`,
  ];
  const note = element("span", "quiet", notes.filter(Boolean).join(" · "));
  return element("div", "path", ...(prompt && !local ? handOver(prompt) : []), ...stages, note);
}

function timeline(timings, usage) {
  const decoding = Math.max(0, timings.total_ms - timings.queue_ms - timings.prefill_ms);
  const streaming = timings.total_ms - timings.first_token_ms;
  const phases = [
    ["queue", timings.queue_ms],
    ["prefill", timings.prefill_ms],
    ["decode", decoding],
  ];
  const spans = phases.map(([name, ms]) => {
    const span = element("div", name);
    span.style.flexGrow = ms;
    return span;
  });
  const legend = phases.map(([name, ms]) => element("span", `key ${name}`, `${name} ${duration(ms)}`));
  const speed =
    usage.completion_tokens > 1 && streaming > 0
      ? ` · ${count((1000 * (usage.completion_tokens - 1)) / streaming)} tokens/s`
      : "";
  const summary = element("span", "summary", `first token ${duration(timings.first_token_ms)}${speed}`);
  return [element("div", "timeline", ...spans), element("div", "figures", ...legend, summary)];
}

/** Takes an answer's reports so far. Its usage, and with that the timeline, comes only when it has ended by itself. */
export function trace(reports, usage) {
  return element("div", "trace", path(reports), ...(usage ? timeline(reports.at(-1).timings, usage) : []));
}
