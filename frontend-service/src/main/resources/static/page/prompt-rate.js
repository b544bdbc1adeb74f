// How fast the workers compute prompts. A worker's count grows only when a batch ends, and a batch may take seconds.

/** A rate is taken over at least this long where the work has lasted so long, since a poll places a batch's end roughly. */
const SPAN_MS = 4000;

/** Without streams, a worker whose threads are in use is in a batch of prompts. Beside streams, batches are brief. */
const isReading = (worker) => worker.state === "ready" && worker.generating === 0 && worker.threads.in_use > 0;

/** One worker's rate, from the polls at which its count was up to date. */
class Meter {
  #marks = [];
  #rate = null;

  /** Tokens per second; null while that cannot be known. */
  read(worker, time) {
    const now = { time, tokens: worker.prompt_tokens_computed };
    const last = this.#marks.at(-1);
    if (last?.tokens === now.tokens && isReading(worker)) {
      return this.#rate ?? (worker.prefill_tokens_per_second || null);
    }
    while (this.#marks.length > 1 && time - this.#marks[1].time >= SPAN_MS) this.#marks.shift();
    const from = last?.tokens === now.tokens ? null : this.#marks[0];
    const rate = from ? (1000 * (now.tokens - from.tokens)) / (time - from.time) : 0;
    const goesOn = isReading(worker);
    this.#marks = goesOn ? [...this.#marks, now] : [now];
    this.#rate = goesOn && rate > 0 ? rate : null;
    return goesOn && rate === 0 ? worker.prefill_tokens_per_second || null : rate;
  }
}

export class PromptRate {
  #meters = new Map();

  /** Other engines' workers give no count. */
  static isTold = (workers) => workers.every((worker) => !worker.incarnation || "prompt_tokens_computed" in worker);

  /** Tokens per second of all workers that answer; null while one is in its first batch of unknown speed. */
  read(workers, time) {
    const live = workers.filter((worker) => "prompt_tokens_computed" in worker);
    this.#meters = new Map(live.map(({ incarnation }) => [incarnation, this.#meters.get(incarnation) ?? new Meter()]));
    const rates = live.map((worker) => this.#meters.get(worker.incarnation).read(worker, time));
    return rates.includes(null) ? null : rates.reduce((sum, rate) => sum + rate, 0);
  }
}
