// Keeps the parts marked data-live fresh. Every page also works without this.
const EVERY_MS = 10_000;
const FOCUSABLE = "a, button, summary";
const source = document.body.dataset.source;

function isInUse(part) {
  const fields = [...part.querySelectorAll("textarea, select, input:not([type=hidden])")];
  const isFilled = (field) => (field.type === "radio" ? field.checked : field.type !== "select-one" && field.value);
  const selection = getSelection();
  return (
    fields.some((field) => field === document.activeElement || isFilled(field)) ||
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
    if (answer.redirected) return location.assign(answer.url);
    if (answer.ok) page = new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch {
    // The banner says so, and the next round tries again.
  }
  document.getElementById("stale").hidden = Boolean(page);
  if (!page) return;
  document.title = page.title;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !isInUse(part)) replace(part, fresh);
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
