// Keeps the parts marked data-live fresh. Every page also works without this.
const EVERY_MS = 10_000;
const FOCUSABLE = "a, button, summary";
const source = document.body.dataset.source;

document.addEventListener("input", (event) => event.target.form?.setAttribute("data-draft", ""));

function isInUse(part) {
  const selection = getSelection();
  return (
    part.querySelector("[data-draft], [aria-invalid], :is(textarea, input, select):focus") ||
    (!selection.isCollapsed && part.contains(selection.anchorNode))
  );
}

// What a control does. Focus must never pass to one that does something else.
const purpose = (control) =>
  [control.href, control.form?.getAttribute("action"), control.value, control.textContent].join();

function replace(part, fresh) {
  const focused = part.contains(document.activeElement) && purpose(document.activeElement);
  for (const open of part.querySelectorAll("details[open]")) {
    fresh.querySelector(`#${open.id}`)?.setAttribute("open", "");
  }
  part.replaceWith(fresh);
  const again = [...fresh.querySelectorAll(FOCUSABLE)].find((each) => purpose(each) === focused);
  again?.focus({ preventScroll: true });
}

async function refresh() {
  if (document.hidden) return;
  let page;
  try {
    const answer = await fetch(source, { signal: AbortSignal.timeout(EVERY_MS) });
    if (answer.redirected && !isInUse(document)) return location.assign(answer.url);
    if (answer.ok && !answer.redirected) page = new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch {
    // The banner says so, and the next round tries again.
  }
  document.getElementById("stale").hidden = Boolean(page);
  if (!page) return;
  document.title = page.title;
  document.getElementById("done")?.remove();
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !isInUse(part)) replace(part, fresh);
  }
}

// A reload must not send the form again: that could replace a token which is in use by now.
if ("posted" in document.body.dataset) history.replaceState(null, "", source);

// A form that was refused holds what was typed.
if (document.querySelector("[role=alert]")) {
  for (const field of document.querySelectorAll("textarea")) {
    if (field.value) field.form.setAttribute("data-draft", "");
  }
}

if (source) {
  setInterval(refresh, EVERY_MS);
  document.addEventListener("visibilitychange", refresh);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard; // Which needs HTTPS, or loopback.
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = button.dataset.copied;
  });
}
