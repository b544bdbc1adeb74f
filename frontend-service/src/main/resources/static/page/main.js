// Polls the frontend with the current key, and hands what it learns to the panels.
import { offerModels } from "./chat.js";
import { call, Refusal } from "./frontend.js";
import { judgeHealth, showHealth } from "./health.js";
import { currentKey, keyAccepted, keyRefused, onKeyInDoubt } from "./key.js";
import { blankPlots, plotPoll, plotSilence } from "./plots.js";
import { blankWorkers, markWorkersStale, showWorkers } from "./workers.js";

const POLL_MS = 1000;
// Unlike an admin's polls, each of a tenant's is a line in the frontend's log.
const TENANT_POLL_MS = 15_000;
// /v1/cluster itself waits 2 s for a worker that hangs.
const TIMEOUT_MS = 5000;

/** The polling under the current key. A new key replaces it, and its late replies are dropped. */
let watch = null;

function blank(reason, brief) {
  blankWorkers(reason);
  blankPlots(brief);
}

const modelsOf = (workers) => [...new Set(workers.map(({ model }) => model))];

async function read({ key, admin }) {
  const get = (path, type) => call(path, key, { signal: AbortSignal.timeout(TIMEOUT_MS), headers: { Accept: type } });
  const getJson = async (path) => (await get(path, "application/json")).json();
  const getScrape = async () => (await get("actuator/prometheus", "text/plain")).text();
  const isHealthy = () =>
    getJson("health").then(
      () => true,
      (error) => (error.status === 503 ? false : Promise.reject(error)),
    );
  try {
    if (admin) {
      // An operator may have turned the metrics off.
      const scraping = getScrape().catch(() => null);
      const [{ workers }, scrape, healthy] = await Promise.all([getJson("v1/cluster"), scraping, isHealthy()]);
      const ready = workers.filter(({ state }) => state === "ready");
      const models = modelsOf(ready.filter(({ role }) => role === "decode"));
      // Roles do not tell what is served: an embedding model needs no decode worker, and SGLang needs both roles.
      return { models, served: healthy ? modelsOf(ready) : [], workers, scrape };
    }
  } catch (error) {
    if (error.status !== 403) throw error;
  }
  // An entry with a root is an alias.
  const models = (await getJson("v1/models")).data.filter(({ root }) => !root).map(({ id }) => id);
  return { models, served: models, workers: null };
}

function show({ models, served, workers, scrape }) {
  keyAccepted();
  offerModels(models);
  judgeHealth(served, workers);
  watch.admin = workers !== null;
  if (watch.admin) {
    showWorkers(workers);
    plotPoll(workers, scrape);
  } else {
    blank("Only an admin's key may see the workers and the plots. This key can chat.", "for admins");
  }
}

function showFailure(error) {
  if (error.status === 401) {
    watch = null;
    keyRefused();
    showHealth("connecting", "needs a key");
    blank("The workers show here once you have given an admin's key.", "needs a key");
  } else {
    showHealth("unreachable", error instanceof Refusal ? error.message : "No answer from the frontend");
    markWorkersStale();
    plotSilence();
  }
}

async function keepPolling() {
  const mine = { key: currentKey(), admin: true };
  watch = mine;
  while (watch === mine) {
    try {
      const seen = document.hidden ? null : await read(mine);
      if (seen && watch === mine) show(seen);
    } catch (error) {
      if (watch === mine) showFailure(error);
    }
    await new Promise((resolve) => setTimeout(resolve, mine.admin ? POLL_MS : TENANT_POLL_MS));
  }
}

onKeyInDoubt(keepPolling);
keepPolling();
