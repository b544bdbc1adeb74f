// The API key: asking for it, and keeping it for as long as the tab is open.
import { byId, setText } from "./dom.js";

const STORED_AS = "baton-api-key";

/** A browser that blocks cookies blocks storage too. The key then lasts until the page is reloaded. */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

let key = stored((storage) => storage.getItem(STORED_AS));
let accepted = key !== null;
let check = () => {};

export const currentKey = () => key;

/** The listener is to try the current key, and to answer with `keyAccepted` or `keyRefused`. */
export function onKeyInDoubt(listener) {
  check = listener;
}

export const doubtKey = () => check();

function setKey(next) {
  key = next;
  accepted = false;
  stored((storage) => storage.removeItem(STORED_AS));
  byId("change-key").hidden = byId("forget-key").hidden = true;
}

function ask(message, style) {
  byId("key-form").hidden = false;
  byId("keep-key").hidden = !accepted;
  byId("key-message").className = style;
  setText(byId("key-message"), message);
  // A key may be revoked while a message is being typed, whose rest must not land here.
  if (document.activeElement !== byId("prompt")) byId("key").focus();
  if (document.activeElement === byId("key")) byId("key").select();
}

function closeForm() {
  if (byId("key-form").contains(document.activeElement)) byId("prompt").focus();
  byId("key-form").hidden = true;
  byId("key").value = "";
}

/** The frontend has answered a call that had the current key, or none. */
export function keyAccepted() {
  if (key === null) return;
  byId("change-key").hidden = byId("forget-key").hidden = false;
  if (!accepted) {
    accepted = true;
    stored((storage) => storage.setItem(STORED_AS, key));
    closeForm();
  }
}

/** It has answered such a call with 401. */
export function keyRefused() {
  const [given, workedBefore] = [key !== null, accepted];
  setKey(null);
  if (workedBefore) ask("Your key no longer works: it has been revoked or changed.", "error");
  else if (given) ask("That key is wrong: the frontend does not know it.", "error");
  else ask("This frontend needs an API key. The page keeps it until this tab is closed.", "");
}

byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = byId("key").value.trim().replace(/^Bearer\s+/i, "");
  if (/^[!-~]+$/.test(typed)) {
    setKey(typed);
    ask("Checking the key…", "quiet");
    check();
  } else {
    ask("That is no key: a key has only ASCII letters, digits and punctuation, without spaces.", "error");
  }
});

byId("change-key").addEventListener("click", () => ask("Give the key to use from now on.", ""));
byId("keep-key").addEventListener("click", closeForm);

byId("forget-key").addEventListener("click", () => {
  setKey(null);
  // The next person at this browser gets neither the key nor the chat.
  location.reload();
});
