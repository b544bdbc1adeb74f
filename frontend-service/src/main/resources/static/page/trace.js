// What a reply's "baton" object says of one request: who served it, and where its time went.
import { count, duration, element, size } from "./dom.js";

function path(report, usage) {
  const arrow = () => element("span", "quiet", "→");
  // Other engines tell no bytes, and some tell nothing until the answer has ended.
  const handOver = [
    report.transport,
    report.transferred_tokens > 0 ? `${count(report.transferred_tokens)} tokens` : null,
    report.transferred_bytes > 0 ? size(report.transferred_bytes) : null,
  ]
    .filter(Boolean)
    .join(" · ");
  const remote =
    report.transport === "none"
      ? []
      : [element("span", "tag prefill", report.prefill_worker), arrow(), element("span", "tag transfer", handOver), arrow()];
  const cached = usage.prompt_tokens_details.cached_tokens;
  const origins = Object.entries(report.cached_tokens)
    .filter(([, tokens]) => tokens > 0)
    .map(([origin, tokens]) => `${count(tokens)} from ${origin === "peer" ? "a peer" : origin}`);
  const notes = [
    report.transport === "none" ? "read the prompt itself" : null,
    cached > 0 ? `${count(cached)} tokens cached: ${origins.join(", ")}` : null,
    report.attempts > 1 ? `${report.attempts} attempts` : null,
  ].filter(Boolean);
  const decode = element("span", "tag decode", report.decode_worker);
  return element("div", "path", ...remote, decode, element("span", "quiet", notes.join(" · ")));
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

export const trace = (report, usage) => element("div", "trace", path(report, usage), ...timeline(report.timings, usage));
