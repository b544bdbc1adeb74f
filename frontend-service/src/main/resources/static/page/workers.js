import { byId, count, counted, element, setText, size } from "./dom.js";

/** When the cards were last true, if there are any. */
let seenAt = null;

/** What is amiss with a worker, or null. */
export function trouble(worker) {
  return worker.reason ?? (worker.circuit === "open" ? "left out for now, after repeated failures" : null);
}

function card(worker, all) {
  const state = element("span", "pill", worker.state);
  state.dataset.state = worker.state === "ready" && trouble(worker) ? "degraded" : worker.state;
  const engine = worker.engine === "baton" ? "" : ` on ${worker.engine}`;
  const links = linksOf(worker, all);
  // Another engine has one transport, which is set when it starts.
  const inUse = worker.engine === "baton" ? [...links.keys()] : worker.transports;
  const tags = inUse.map((name) => element("span", "tag transfer", name));
  return element(
    "li",
    "worker",
    element("div", "bar", element("strong", "", worker.id ?? worker.url), ...tags, state),
    worker.model === null ? null : element("div", "quiet", `${worker.model}${engine} · ${worker.url}`),
    worker.kv_tokens_capacity > 0 ? load(worker) : null,
    worker.threads ? cores(worker, all) : null,
    worker.engine === "baton" && worker.transports.length > 0 ? transports(worker, links) : null,
    trouble(worker) ? element("p", "error", trouble(worker)) : null,
  );
}

/** For each transport in use, whom the worker sends to or receives from with it. */
function linksOf(worker, all) {
  const sent = Object.entries(worker.links ?? {}).map(([id, transport]) => [transport, `to ${id}`]);
  const received = all
    .filter((sender) => sender.links && Object.hasOwn(sender.links, worker.id))
    .map((sender) => [sender.links[worker.id], `from ${sender.id}`]);
  const peers = new Map();
  for (const [transport, peer] of [...sent, ...received]) peers.set(transport, [...(peers.get(transport) ?? []), peer]);
  return peers;
}

function transports(worker, links) {
  const used = [...links].map(([transport, peers]) => `${transport} ${peers.join(", ")}`).join("; ");
  const offered = `offers ${worker.transports.join(", ")}`;
  const said = worker.links ? `KV ${used ? `over ${used}` : "has not travelled yet"}` : "";
  return element("div", "figures links", element("span", "", said), element("span", "", offered));
}

function cores(worker, all) {
  const { own, in_use: inUse, pool } = worker.threads;
  const borrowers = all.filter(({ threads }) => pool !== "" && threads?.pool === pool && threads.in_use > threads.own);
  let use = element("span", "", inUse > 0 ? "in use" : "idle");
  if (inUse > own) {
    use = element("span", `lent ${worker.role}`, `and ${count(inUse - own)} borrowed`);
  } else if (inUse === 0 && borrowers.length > 0) {
    use = element("span", `lent ${borrowers[0].role}`, `lent to ${borrowers.map(({ id }) => id).join(", ")}`);
  }
  return element("div", "figures cores", element("span", "", `${counted(own, "core")} `, use));
}

function load(worker) {
  const used = element("div", "");
  used.style.width = `${(100 * worker.kv_tokens_in_use) / worker.kv_tokens_capacity}%`;
  const kv = `KV ${count(worker.kv_tokens_in_use)} of ${count(worker.kv_tokens_capacity)} tokens`;
  const requests = `${worker.running} running · ${worker.waiting} waiting`;
  return element(
    "div",
    "",
    element("div", `gauge ${worker.role}`, used),
    element("div", "figures", element("span", "kv", kv), element("span", "", requests)),
    worker.cache?.memory_capacity > 0 ? cache(worker.cache) : null,
  );
}

function cache(tiers) {
  const tier = (name) => element("span", "", `${name} ${size(tiers[`${name}_bytes`])} of ${size(tiers[`${name}_capacity`])}`);
  const disk = tiers.disk_capacity > 0 ? tier("disk") : null;
  return element("div", "figures cache", element("span", "", "Cache"), tier("memory"), disk);
}

function fill(workers) {
  const sorted = [...workers].sort((a, b) => (a.id ?? a.url).localeCompare(b.id ?? b.url, "en", { numeric: true }));
  for (const role of ["prefill", "decode", "other"]) {
    const list = byId(`${role}-workers`);
    const cards = sorted.filter((worker) => (worker.role ?? "other") === role).map((worker) => card(worker, sorted));
    // Replacing what has not changed would undo the reader's selection every second.
    if (cards.length !== list.children.length || cards.some((next, i) => !next.isEqualNode(list.children[i]))) {
      list.replaceChildren(...cards);
    }
  }
  byId("other-heading").hidden = byId("other-workers").children.length === 0;
}

function setNote(note) {
  setText(byId("workers-note"), note);
  byId("workers-note").hidden = note === "";
  byId("worker-lists").hidden = seenAt === null;
  byId("workers").classList.toggle("stale", note !== "");
}

export function showWorkers(workers) {
  seenAt = new Date();
  fill(workers);
  setNote("");
}

export function markWorkersStale() {
  if (seenAt !== null) setNote(`Not live: this is how the workers were at ${seenAt.toLocaleTimeString()}.`);
}

export function blankWorkers(reason) {
  seenAt = null;
  fill([]);
  setNote(reason);
}
