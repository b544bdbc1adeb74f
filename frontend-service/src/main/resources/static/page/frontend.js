// Calls to the frontend that served this page.

/** A reply that is no success, in the frontend's own words. */
export class Refusal extends Error {
  constructor(response, body) {
    const message = body?.error?.message ?? `The frontend answered ${response.status}.`;
    const seconds = Number(response.headers.get("Retry-After"));
    const needsHint = seconds > 0 && !/Try again in \d+ s\.$/.test(message);
    super(needsHint ? `${message.replace(/\.?$/, ".")} Try again in ${seconds} s.` : message);
    this.status = response.status;
  }
}

/** The reply, if it is a success. Paths are relative, for a proxy that adds a prefix. */
export async function call(path, key, options) {
  const url = new URL(path, location.href);
  // fetch refuses a URL with a password in it; the browser has remembered it, and sends it anyway.
  url.username = url.password = "";
  // Not in Authorization, which a proxy with a sign-in of its own needs.
  const headers = key === null ? options.headers : { ...options.headers, "x-api-key": key };
  const response = await fetch(url, { cache: "no-store", ...options, headers }).catch(() => {
    throw new Error("No answer from the frontend.");
  });
  if (!response.ok) throw new Refusal(response, await response.json().catch(() => null));
  return response;
}

/** The chunks of a streamed completion. Throws if the stream reports an error, or ends before it says so. */
export async function* chunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const next = () => reader.read().catch(() => ({ done: true }));
  let rest = "";
  for (let read = await next(); !read.done; read = await next()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((candidate) => candidate.startsWith("data: "))) {
      if (line === "data: [DONE]") return;
      const chunk = JSON.parse(line.slice("data: ".length));
      if (chunk.error) throw new Error(chunk.error.message);
      yield chunk;
    }
  }
  throw new Error("The connection to the frontend broke.");
}
