import { byId } from "./dom.js";
import { Runner } from "./runner.js";
import { Source } from "./source.js";
import { theme, token } from "./storage.js";

const source = new Source();
const runner = new Runner(source.editor);
const signIn = byId("sign-in", HTMLDialogElement);
let limitsKnown = false;

/** Asks for a token if the server wants one. */
async function loadLimits() {
  const secret = token.get();
  const headers = secret ? { Authorization: `Bearer ${secret}` } : undefined;
  const response = await fetch("api/limits", { headers }).catch(() => null);
  if (response?.status === 401) {
    if (secret) byId("sign-in-hint", HTMLElement).textContent = "That token was not accepted.";
    signIn.showModal();
  } else if (response?.ok) {
    const { ruby, limits } = await response.json();
    byId("version", HTMLElement).textContent = `Ruby ${ruby}`;
    runner.setLimits(limits);
    limitsKnown = true;
  }
}

function run() {
  if (!limitsKnown) void loadLimits();
  runner.run();
}

function showTheme() {
  document.documentElement.dataset.theme = theme.get() ?? "";
}

byId("theme", HTMLButtonElement).addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (theme.get() || system) === "dark" ? "light" : "dark";
  // Back on the system's choice, the page follows the system again.
  theme.set(other === system ? "" : other);
  showTheme();
});

signIn.addEventListener("submit", () => {
  token.set(byId("token", HTMLInputElement).value.trim());
  void loadLimits();
});

byId("run", HTMLButtonElement).addEventListener("click", run);

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || signIn.open || event.repeat) return;
  if (event.key === "Enter") run();
  else if (event.key === ".") runner.stop();
  else return;
  event.preventDefault();
});

showTheme();
await source.load();
// On a phone, focus would raise the keyboard over half of the page.
if (matchMedia("(hover: hover)").matches) source.editor.focus();
await loadLimits();
