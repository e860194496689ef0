// The search box, menu, copy buttons and live reload. Memory text reaches the page only as text nodes.
"use strict";

const siteRoot = new URL("../../", document.currentScript.src);
const MOST_RESULTS = 30;
const SNIPPET_LENGTH = 170;

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function marked(text, marker) {
  return text.split(marker).map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
}

function snippet(text, marker) {
  const first = text.search(marker);
  const start = first > 70 ? Math.max(first - 40, text.lastIndexOf(" ", first - 25) + 1) : 0;
  const end = start + SNIPPET_LENGTH;
  return (start ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : "");
}

function result(memory, marker) {
  const badges = [memory.status, memory.scope].filter(Boolean);
  return element(
    "a",
    { href: new URL(memory.address, siteRoot), class: `mv-result mv-i-${memory.type}` },
    element("b", {}, ...marked(memory.title, marker)),
    ...badges.map((badge) => element("span", { class: `mv-badge mv-${badge}` }, badge)),
    element("p", {}, ...marked(snippet(memory.text, marker), marker)),
  );
}

/** The index is a script and not JSON, because a page opened from disk may not fetch. */
function loadIndex() {
  return new Promise((resolve, reject) => {
    const script = element("script", { src: new URL("search-index.js", siteRoot) });
    script.onload = () => resolve(new MemorySearch(window.memvaultIndex));
    script.onerror = reject;
    document.head.append(script);
  });
}

function setUpSearch() {
  const input = element("input", { type: "search", placeholder: "Search in English or 中文", "aria-label": "Search" });
  const close = element("button", { "aria-label": "Close" }, "Esc");
  const summary = element("p", { class: "mv-summary", role: "status" });
  const results = element("div", { class: "mv-results" });
  const box = element("div", { class: "mv-query mv-i-search" }, input, close);
  const dialog = element("dialog", { class: "mv-search", "aria-label": "Search" }, box, summary, results);
  document.body.append(dialog);
  let index;

  async function update() {
    const search = await (index ??= loadIndex()).catch(() => (index = undefined));
    const query = input.value.trim();
    const hits = search && query ? search.find(query) : [];
    const marker = hits.length && search.marker(query);
    results.replaceChildren(...hits.slice(0, MOST_RESULTS).map((memory) => result(memory, marker)));
    if (!search) summary.textContent = "The search index didn't load. Check your connection and type again.";
    else if (!query) summary.textContent = "Words, file paths, tags and ids all work.";
    else if (!hits.length) summary.textContent = "Nothing matches. Try fewer or other words.";
    else summary.textContent = hits.length === 1 ? "1 memory" : `${hits.length} memories, the best first`;
  }

  function open() {
    dialog.showModal();
    input.select();
    update();
  }

  input.addEventListener("input", update);
  close.addEventListener("click", () => dialog.close());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // these keys pick a character in an input method
    const stops = [input, ...results.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(document.activeElement) + step]?.focus();
    else if (event.key === "Escape") dialog.close();
    else if (event.key === "Enter" && event.target === input) results.firstChild?.click();
    else return;
    event.preventDefault();
  });
  document.getElementById("mv-find").addEventListener("click", open);
  document.addEventListener("keydown", (event) => {
    const isShortcut = event.key === "/" || (event.key === "k" && (event.metaKey || event.ctrlKey));
    if (!isShortcut || dialog.open) return;
    event.preventDefault();
    open();
  });
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  if (input.value) open();
}

function addCopyButtons() {
  for (const block of navigator.clipboard ? document.querySelectorAll("pre.highlight") : []) {
    const button = element("button", { class: "mv-copy" }, "Copy");
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(block.querySelector("code").textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    block.append(button);
  }
}

/** `site serve` names the build in a Server-Timing header. A published site has none, and is never polled. */
async function reloadOnChange() {
  const timings = performance.getEntriesByType("navigation")[0]?.serverTiming ?? [];
  const build = timings.find((timing) => timing.name === "memvault")?.description;
  while (build) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (document.hidden) continue;
    const latest = await fetch(new URL("build-id", siteRoot)).then((reply) => reply.text(), () => build);
    if (latest !== build) return location.reload();
  }
}

document.getElementById("mv-scheme").addEventListener("click", () => colourScheme.toggle());
document.getElementById("mv-menu").addEventListener("click", () => document.getElementById("__drawer").click());
setUpSearch();
addCopyButtons();
reloadOnChange();
