// Calls to the frontend that served this page.

/** The reply, or an error with the frontend's own words. Paths are relative, for a proxy that adds a prefix. */
export async function call(path, options) {
  const url = new URL(path, location.href);
  // fetch refuses a URL with a password in it; the browser has remembered it, and sends it anyway.
  url.username = url.password = "";
  const response = await fetch(url, { cache: "no-store", ...options });
  if (!response.ok) {
    const body = await response.json().catch(() => null);
    throw new Error(body?.error?.message ?? `The frontend answered ${response.status}.`);
  }
  return response;
}

/** The chunks of a streamed completion. Throws if the stream reports an error, or ends before it says so. */
export async function* chunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((candidate) => candidate.startsWith("data: "))) {
      if (line === "data: [DONE]") return;
      const chunk = JSON.parse(line.slice("data: ".length));
      if (chunk.error) throw new Error(chunk.error.message);
      yield chunk;
    }
  }
  throw new Error("The answer broke off.");
}
