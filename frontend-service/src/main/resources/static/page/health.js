// The verdict in the header.
import { byId, counted, setText } from "./dom.js";
import { trouble } from "./workers.js";

export function showHealth(state, text) {
  byId("health").dataset.state = state;
  setText(byId("health"), text);
}

/** Green only if a request can be served, and every worker is ready with nothing amiss. `workers` is null if unknown. */
export function judgeHealth(models, workers) {
  const serving = models.length > 0;
  if (workers === null) {
    showHealth(serving ? "ready" : "down", `${counted(models.length, "model")} ready`);
    return;
  }
  const ready = workers.filter((worker) => worker.state === "ready");
  const troubles = ready.map(trouble).filter(Boolean);
  const unpaired = troubles.filter((reason) => reason.startsWith("not paired")).length;
  const parts = [
    `${ready.length} of ${counted(workers.length, "worker")} ready`,
    unpaired > 0 && `${unpaired} cannot pair`,
    troubles.length > unpaired && `${troubles.length - unpaired} with a fault`,
    !serving && "no request can be served",
  ];
  const whole = ready.length === workers.length && troubles.length === 0;
  showHealth(!serving ? "down" : whole ? "ready" : "degraded", parts.filter(Boolean).join(" · "));
}
