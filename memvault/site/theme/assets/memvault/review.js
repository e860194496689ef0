// The buttons of the preview. A published site doesn't load this.
"use strict";

/** Building the site again takes seconds, so an inbox card is settled in place. Other pages are loaded again. */
function settled(form, action, message) {
  const card = action !== "edit" && form.closest(".mv-card");
  if (!card) return location.reload();
  const next = card.nextElementSibling?.querySelector(".mv-title");
  card.classList.add("mv-settled");
  card.replaceChildren(card.querySelector(".mv-title"), element("p", { role: "status" }, ...withCode(message)));
  const count = document.querySelector(".mv-nav .mv-i-inbox small");
  count.textContent = count.textContent - 1 || "";
  next?.focus();
  if (document.querySelector(".mv-pager") && !document.querySelector(".mv-actions")) location.reload(); // the next ones
}

function withCode(message) {
  return message.split("`").map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));
}

async function act(form, action) {
  const body = JSON.stringify({ ...Object.fromEntries(new FormData(form)), action });
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const output = form.querySelector("output");
  form.inert = true;
  try {
    const reply = await fetch(new URL("act", siteRoot), request);
    const message = await reply.text();
    if (reply.ok) return settled(form, action, message);
    output.replaceChildren(...withCode(message));
  } catch {
    output.replaceChildren(...withCode("The preview has stopped: run `memvault site serve` again."));
  }
  form.inert = false;
}

for (const form of document.querySelectorAll(".mv-actions")) {
  const editor = form.querySelector(".mv-editor");
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    if (target.value) return act(form, target.value);
    editor.hidden = !editor.hidden;
    form.reset();
    editor.querySelector("textarea").focus();
  });
}
