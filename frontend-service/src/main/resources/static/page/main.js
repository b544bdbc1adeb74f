import { offerModels } from "./chat.js";
import { byId } from "./dom.js";
import { call } from "./frontend.js";
import { plotScrape } from "./plots.js";
import { showWorkers } from "./workers.js";

const POLL_MS = 1000;
const TIMEOUT_MS = 8000;

const get = (path, type) => call(path, { signal: AbortSignal.timeout(TIMEOUT_MS), headers: { Accept: type } });

async function keepPolling(poll) {
  for (;;) {
    if (!document.hidden) await poll();
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

function showHealth(state, text) {
  byId("health").dataset.state = state;
  if (byId("health").textContent !== text) byId("health").textContent = text;
  byId("workers").classList.toggle("stale", state === "unreachable");
}

keepPolling(async () => {
  try {
    const { workers } = await (await get("v1/cluster", "application/json")).json();
    const ready = workers.filter((worker) => worker.state === "ready");
    const decoding = ready.filter((worker) => worker.role === "decode");
    const state = decoding.length === 0 ? "down" : ready.length < workers.length ? "degraded" : "ready";
    showWorkers(workers);
    offerModels([...new Set(decoding.map((worker) => worker.model))]);
    showHealth(state, `${ready.length} of ${workers.length} workers ready`);
  } catch (error) {
    showHealth("unreachable", `No answer from the frontend: ${error.message}`);
  }
});

keepPolling(async () => {
  const scrape = await get("actuator/prometheus", "text/plain")
    .then((response) => response.text())
    .catch(() => null);
  plotScrape(scrape);
});
