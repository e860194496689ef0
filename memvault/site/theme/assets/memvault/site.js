// The search box, menu, filters, copy buttons and live reload. Memory text reaches the page only as text nodes.
"use strict";

const siteRoot = new URL("../../", document.currentScript.src);
const RESULTS_AT_ONCE = 30;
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

/** The text around the first match. A decision record starts at its decision, unless the match comes only before. */
function snippet({ text, summaryAt = 0 }, marker) {
  const from = text.slice(summaryAt).search(marker) < 0 && text.search(marker) >= 0 ? 0 : summaryAt;
  const first = from + text.slice(from).search(marker);
  const start = first > from + 70 ? Math.max(first - 40, text.lastIndexOf(" ", first - 25) + 1) : from;
  const end = start + SNIPPET_LENGTH;
  return (start ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : "");
}

function result(memory, marker) {
  const dir = memory.rtl ? "rtl" : "ltr";
  const successors = memory.replacedBy?.map((title) => element("div", { class: "mv-meta" }, `Replaced by ${title}`));
  return element(
    "a",
    { href: new URL(memory.address, siteRoot), class: `mv-result mv-i-${memory.type}` },
    element("b", { dir }, ...marked(memory.title, marker)),
    ...(memory.marks ?? []).map((badge) => element("span", { class: `mv-badge mv-${badge}` }, badge)),
    element("p", { dir }, ...marked(snippet(memory, marker), marker)),
    ...(successors ?? []),
  );
}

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
  let index, marker;
  let hits = [];

  function showMore() {
    const shown = results.children.length;
    results.append(...hits.slice(shown, shown + RESULTS_AT_ONCE).map((memory) => result(memory, marker)));
  }

  async function update() {
    if (!index) summary.textContent = "Loading the search index…";
    const search = await (index ??= loadIndex()).catch(() => (index = undefined));
    const query = input.value.trim();
    hits = search && query ? search.find(query) : [];
    marker = hits.length && search.marker(query);
    results.replaceChildren();
    showMore();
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
  results.addEventListener("scroll", () => results.scrollTop + 2 * results.clientHeight > results.scrollHeight && showMore());
  close.addEventListener("click", () => dialog.close());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // these keys pick a character in an input method
    const stops = [input, ...results.children];
    const isTyping = /^(.|Backspace|Delete|Process)$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
    if (isTyping && results.contains(event.target)) return input.focus(); // the key then lands in the box
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(document.activeElement) + step]?.focus();
    else if (event.key === "Escape") dialog.close();
    else if (event.key === "Enter" && event.target === input) results.firstChild?.click();
    else return;
    event.preventDefault();
  });
  document.getElementById("mv-find").addEventListener("click", open);
  document.addEventListener("keydown", (event) => {
    const isShortcut = (event.key === "/" && !event.target.matches("input, textarea")) || (event.key === "k" && (event.metaKey || event.ctrlKey));
    if (!isShortcut || dialog.open) return;
    event.preventDefault();
    open();
  });
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  if (input.value) open();
}

function setUpListControls() {
  document.getElementById("mv-month")?.addEventListener("change", ({ target }) => {
    if (target.value) location.assign(target.value);
  });
  document.getElementById("mv-filter")?.addEventListener("input", ({ target }) => {
    const wanted = MemorySearch.fold(target.value.trim().replace(/^#/, ""));
    for (const group of document.querySelectorAll(".mv-groups a")) {
      group.hidden = !MemorySearch.fold(group.firstChild.textContent).includes(wanted);
    }
  });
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

/** Whether a reload would lose what the reader has typed, or the record of what they settled in the inbox. */
function isInUse() {
  const uses = ".mv-editor:not([hidden]), .mv-actions[inert], .mv-actions input:focus, .mv-settled, details[open], .mv-search[open]";
  return document.querySelector(uses) !== null;
}

/** `site serve` names the build in a Server-Timing header. A published site has none, and is never polled. */
async function reloadOnChange() {
  const timings = performance.getEntriesByType("navigation")[0]?.serverTiming ?? [];
  const build = timings.find((timing) => timing.name === "memvault")?.description;
  while (build) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (document.hidden || isInUse()) continue;
    const latest = await fetch(new URL("build-id", siteRoot)).then((reply) => reply.text(), () => build);
    if (latest !== build && !isInUse()) return location.reload();
  }
}

document.getElementById("mv-scheme").addEventListener("click", () => colourScheme.toggle());
document.getElementById("mv-menu").addEventListener("click", () => document.getElementById("__drawer").click());
setUpSearch();
setUpListControls();
addCopyButtons();
reloadOnChange();
