import { byId, counted, element } from "./dom.js";
import { call, chunks } from "./frontend.js";
import { currentKey, doubtKey } from "./key.js";
import { trace } from "./trace.js";

const list = byId("messages");
const box = byId("prompt");
let conversation = [];
let running = null;
/** The items of a send that failed. Its text is back in the box, so they go when that is sent. */
let failed = [];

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

/** Both buttons keep their places, so that a second click cannot land on the other. `disabled` would drop the focus. */
function setRunning(controller) {
  running = controller;
  byId("send").ariaDisabled = controller !== null;
  byId("stop").ariaDisabled = controller === null;
}

function request(messages, maxTokens) {
  return call("v1/chat/completions", currentKey(), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    signal: running.signal,
    body: JSON.stringify({
      model: byId("model").value || undefined,
      messages,
      max_tokens: maxTokens,
      stream: true,
      stream_options: { include_usage: true },
      baton: { remote_prefill: byId("remote-prefill").value || undefined, live_report: true },
    }),
  });
}

/** One answer in the list: its text, how it ended if not by itself, and its path. */
class Reply {
  #reasoning = element("div", "text quiet");
  #answer = element("div", "text answer");
  #ending = element("p", "");
  #trace = element("div", "");
  #reports = [];
  #outOfTokens = false;
  item = element("li", "assistant", this.#reasoning, this.#answer, this.#ending, this.#trace);

  get text() {
    return this.#answer.textContent;
  }

  get begun() {
    return this.text !== "" || this.#reasoning.textContent !== "";
  }

  take({ choices: [choice], baton, usage }, maxTokens) {
    if (choice?.delta.reasoning_content) this.#reasoning.append(choice.delta.reasoning_content);
    if (choice?.delta.content) this.#answer.append(choice.delta.content);
    this.#outOfTokens ||= choice?.finish_reason === "length";
    if (baton) this.#reports.push(baton);
    if (baton || usage) this.#trace.replaceChildren(trace(this.#reports, usage));
    if (usage && this.#outOfTokens) {
      const limit = usage.completion_tokens < maxTokens ? "the model's context is full" : "that is the limit set above";
      this.end("quiet", `Cut off after ${counted(usage.completion_tokens, "token")}: ${limit}.`);
    }
  }

  end(style, words) {
    this.#ending.className = `ending ${style}`;
    this.#ending.textContent = words;
  }
}

async function ask(content) {
  const turns = conversation;
  const maxTokens = byId("max-tokens").valueAsNumber;
  const question = { role: "user", content };
  const asked = element("li", "user", element("div", "text", content));
  const reply = new Reply();
  failed.splice(0).forEach((item) => item.remove());
  list.append(asked, reply.item);
  list.scrollTop = list.scrollHeight;
  reply.item.ariaBusy = "true";
  setRunning(new AbortController());
  try {
    for await (const chunk of chunks(await request([...turns, question], maxTokens))) {
      following(() => reply.take(chunk, maxTokens));
    }
  } catch (error) {
    if (running.signal.aborted) {
      following(() => reply.end("quiet", reply.begun ? "Stopped." : "Stopped before the answer began."));
    } else if (reply.begun) {
      following(() => reply.end("error", `Cut off. ${error.message}`));
    } else {
      following(() => reply.end("error", `Not answered. ${error.message}`));
      box.value = box.value === "" ? content : `${content}\n${box.value}`;
      failed = [asked, reply.item];
    }
    if (error.status === 401) doubtKey();
    // Whatever went wrong, no worker should go on with an answer that nobody reads.
    running.abort();
  } finally {
    // Many templates insist that turns alternate, so a question without an answer is not sent again.
    if (reply.text) turns.push(question, { role: "assistant", content: reply.text });
    reply.item.ariaBusy = "false";
    setRunning(null);
  }
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const content = box.value;
  if (running === null && content.trim() !== "") {
    box.value = "";
    ask(content);
  }
});

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    // A held key would send a refused text again and again.
    if (!event.repeat) byId("composer").requestSubmit();
  }
});

byId("send").addEventListener("click", (event) => {
  // A quick refusal has put the text back by the second click of a double one.
  if (event.detail > 1) event.preventDefault();
  box.focus();
});

byId("stop").addEventListener("click", () => {
  running?.abort();
  box.focus();
});

byId("clear").addEventListener("click", () => {
  running?.abort();
  conversation = [];
  list.replaceChildren();
  box.focus();
});
