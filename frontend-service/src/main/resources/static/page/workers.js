import { byId, count, element, size } from "./dom.js";

function card(worker) {
  const state = element("span", "pill", worker.state);
  state.dataset.state = worker.state;
  const transports = worker.transports.map((name) => element("span", "tag transfer", name));
  const engine = worker.engine === "baton" ? "" : ` on ${worker.engine}`;
  return element(
    "li",
    "worker",
    element("div", "bar", element("strong", "", worker.id ?? worker.url), ...transports, state),
    worker.model === null ? null : element("div", "quiet", `${worker.model}${engine} · ${worker.url}`),
    worker.kv_tokens_capacity > 0 ? load(worker) : null,
    worker.reason ? element("p", "error", worker.reason) : null,
  );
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

export function showWorkers(workers) {
  const sorted = [...workers].sort((a, b) => (a.id ?? a.url).localeCompare(b.id ?? b.url, "en", { numeric: true }));
  for (const role of ["prefill", "decode", "other"]) {
    const list = byId(`${role}-workers`);
    const cards = sorted.filter((worker) => (worker.role ?? "other") === role).map(card);
    // Replacing what has not changed would undo the reader's selection every second.
    if (cards.length !== list.children.length || cards.some((next, i) => !next.isEqualNode(list.children[i]))) {
      list.replaceChildren(...cards);
    }
  }
  byId("other-heading").hidden = byId("other-workers").children.length === 0;
}
