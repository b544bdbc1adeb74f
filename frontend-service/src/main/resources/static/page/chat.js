import { byId, element } from "./dom.js";
import { call, chunks } from "./frontend.js";
import { trace } from "./trace.js";

const list = byId("messages");
let conversation = [];
let running = null;

export function offerModels(names) {
  const select = byId("model");
  const chosen = select.value;
  if (JSON.stringify([...select.options].map((option) => option.value)) !== JSON.stringify(names)) {
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  }
}

/** Makes a change, and keeps the end of the chat in view unless the reader has scrolled away from it. */
function following(change) {
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  change();
  if (atEnd) list.scrollTop = list.scrollHeight;
}

function setRunning(controller) {
  running = controller;
  byId("send").hidden = controller !== null;
  byId("stop").hidden = controller === null;
}

function request(messages) {
  const remotePrefill = byId("remote-prefill").value;
  return call("v1/chat/completions", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    signal: running.signal,
    body: JSON.stringify({
      model: byId("model").value || undefined,
      messages,
      max_tokens: byId("max-tokens").valueAsNumber,
      stream: true,
      stream_options: { include_usage: true },
      baton: remotePrefill ? { remote_prefill: remotePrefill } : undefined,
    }),
  });
}

async function ask(content) {
  const turns = conversation;
  const question = { role: "user", content };
  const reasoning = element("div", "text quiet");
  const answer = element("div", "text answer");
  const reply = element("li", "assistant", reasoning, answer);
  list.append(element("li", "user", element("div", "text", content)), reply);
  list.scrollTop = list.scrollHeight;
  reply.ariaBusy = "true";
  setRunning(new AbortController());
  try {
    let report;
    for await (const chunk of chunks(await request([...turns, question]))) {
      const delta = chunk.choices[0]?.delta;
      report = chunk.baton ?? report;
      following(() => {
        if (delta?.reasoning_content) reasoning.append(delta.reasoning_content);
        if (delta?.content) answer.append(delta.content);
        if (chunk.usage) reply.append(trace(report, chunk.usage));
      });
    }
  } catch (error) {
    const note = running.signal.aborted ? element("p", "quiet", "Stopped.") : element("p", "error", error.message);
    following(() => reply.append(note));
  } finally {
    // Many templates insist that turns alternate, so a question without an answer is not sent again.
    if (answer.textContent) turns.push(question, { role: "assistant", content: answer.textContent });
    reply.ariaBusy = "false";
    setRunning(null);
  }
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const content = byId("prompt").value;
  if (running === null && content.trim() !== "") {
    byId("prompt").value = "";
    ask(content);
  }
});

byId("prompt").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    byId("composer").requestSubmit();
  }
});

byId("stop").addEventListener("click", () => running?.abort());

byId("clear").addEventListener("click", () => {
  running?.abort();
  conversation = [];
  list.replaceChildren();
});
