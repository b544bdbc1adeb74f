// Reads the frontend's Prometheus text. Its counters only grow, so a figure for "now" is the step between two scrapes.

/** A map from each series, as it is written, to its value. */
export function parse(text) {
  const lines = text.split("\n").filter((line) => line.startsWith("baton_"));
  return new Map(
    lines.map((line) => {
      const gap = line.lastIndexOf(" ");
      return [line.slice(0, gap), Number(line.slice(gap + 1))];
    }),
  );
}

/** How much each series grew, or null when the frontend has restarted in between. */
export function growth(before, after) {
  const steps = [...after]
    .filter(([series]) => /^\w+_(total|bucket|sum|count)\b/.test(series))
    .map(([series, value]) => [series, value - (before.get(series) ?? 0)]);
  return steps.some(([, step]) => step < 0) ? null : steps;
}

const named = (steps, name) => steps.filter(([series]) => series.split("{")[0] === name);

export const total = (steps, name, label = "") =>
  named(steps, name).reduce((sum, [series, step]) => sum + (series.includes(label) ? step : 0), 0);

/** Of a histogram; null when nothing was observed. */
export function mean(steps, name) {
  const observed = total(steps, `${name}_count`);
  return observed > 0 ? total(steps, `${name}_sum`) / observed : null;
}

/** Of a histogram, interpolated within its bucket as Prometheus does; null when nothing was observed. */
export function quantile(steps, name, share) {
  const rank = share * total(steps, `${name}_count`);
  if (rank === 0) return null;
  const buckets = named(steps, `${name}_bucket`)
    .map(([series, step]) => ({ bound: Number(series.match(/le="([^"]*)"/)[1]), within: step }))
    .filter(({ bound }) => Number.isFinite(bound))
    .sort((a, b) => a.bound - b.bound);
  let lower = { bound: 0, within: 0 };
  for (const bucket of buckets) {
    if (bucket.within >= rank) {
      return lower.bound + ((bucket.bound - lower.bound) * (rank - lower.within)) / (bucket.within - lower.within);
    }
    lower = bucket;
  }
  return lower.bound;
}
