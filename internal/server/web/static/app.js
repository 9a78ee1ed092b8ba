// The little that HTML and htmx cannot do alone. Markup asks for each behaviour with a data attribute.
"use strict";

// hx-swap="morph" changes a fragment in place, so focus, scrolling and half-typed text survive an update.
htmx.defineExtension("morph", {
  isInlineSwap: (style) => style === "morph",
  handleSwap(style, target, fragment) {
    if (style !== "morph") return false;
    const beingTyped = (node) => node === document.activeElement && node.matches("input:not([type=checkbox], [type=radio]), textarea");
    const beforeAttributeUpdated = (name, node) => !["open", "data-label"].includes(name) && !(name === "value" && beingTyped(node));
    return Idiomorph.morph(target, fragment.children, { callbacks: { beforeAttributeUpdated } });
  },
});

// A [data-live] area is drawn anew by the server on each change. An answer that later input has overtaken is
// ignored, as another is on its way; and once a button is pressed, nothing else is sent until it is answered.
const liveArea = (element) => element.closest("[data-live]") ?? {};

document.addEventListener("input", ({ target }) => (liveArea(target).overtaken = true));

document.addEventListener("htmx:confirm", (event) => {
  const { elt, triggeringEvent } = event.detail;
  const area = liveArea(elt);
  if (area.pressed && area.pressed !== triggeringEvent) return event.preventDefault();
  if (elt !== area) area.pressed = triggeringEvent;
  area.overtaken = true;
});

document.addEventListener("htmx:beforeSend", ({ target, detail: { xhr } }) => {
  const area = liveArea(target);
  area.overtaken = false;
  if (target !== area) xhr.addEventListener("loadend", () => xhr.getResponseHeader("HX-Redirect") || (area.pressed = null));
});

document.addEventListener("submit", (event) => event.target.matches("[data-live]") && event.preventDefault());

// A problem is shown in the form that caused it, which keeps what was typed, or else as a toast.
function placeFor(element) {
  return element.closest("form")?.querySelector(".result") ?? document.getElementById("toasts");
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const origin = detail.requestConfig.elt;
  const form = origin.closest("form");
  if (origin.overtaken) return void (detail.shouldSwap = false);
  form?.querySelectorAll("[aria-invalid]").forEach((input) => input.removeAttribute("aria-invalid"));
  if (!detail.xhr.getResponseHeader("Assay-Problem")) return;
  detail.shouldSwap = false;
  const place = placeFor(origin);
  place.innerHTML = detail.xhr.responseText;
  htmx.process(place);
  place.scrollIntoView({ block: "nearest" });
  const culprit = form?.elements.namedItem(detail.xhr.getResponseHeader("Assay-Input") ?? "");
  if (culprit instanceof HTMLElement) {
    culprit.closest("details")?.setAttribute("open", "");
    culprit.setAttribute("aria-invalid", "true");
    culprit.focus();
  }
});

document.addEventListener("htmx:afterSwap", ({ target }) => target.matches(".result") && target.scrollIntoView({ block: "nearest" }));

// showFailure is for a request that no page of Assay's answered.
function showFailure(origin, text) {
  const notice = document.getElementById("request-failed").content.firstElementChild.cloneNode(true);
  notice.querySelector(".prose").textContent = text;
  notice.dataset.failure = "";
  placeFor(origin).replaceChildren(notice);
  notice.scrollIntoView({ block: "nearest" });
}

document.addEventListener("htmx:sendError", ({ detail }) => {
  showFailure(detail.elt, "No answer came from the server. Check your connection and that Assay is running, and try again.");
});

document.addEventListener("htmx:responseError", ({ detail: { elt, xhr } }) => {
  if (xhr.getResponseHeader("Assay-Problem")) return;
  if (xhr.getResponseHeader("Content-Type") === "application/problem+json") {
    return showFailure(elt, `The server refused it: ${JSON.parse(xhr.responseText).detail}.`);
  }
  showFailure(elt, `A proxy or gateway in front of Assay answered with error ${xhr.status}. Try again.`);
});

document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
  if (!successful) return;
  document.querySelector("#toasts [data-failure]")?.remove();
  if (elt.matches("form[data-reset]") && !xhr.getResponseHeader("Assay-Problem")) elt.reset();
});

// The server makes a change only once for each showing of a page, however often it is sent.
const newPageID = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
let pageID = newPageID();
addEventListener("pageshow", ({ persisted }) => persisted && (pageID = newPageID()));
document.addEventListener("htmx:configRequest", ({ detail }) => (detail.headers["Assay-Page"] = pageID));

// Enter in an input makes the browser press the form's first button, which may belong to another input or confirm
// a warning. It presses the next button after the input instead, and none from the tick box of a row.
document.addEventListener("click", (event) => {
  const input = document.activeElement;
  const pressed = event.target;
  if (!event.isTrusted || event.detail !== 0 || !input.matches("input") || !pressed.matches("button")) return;
  if (!input.form || pressed.form !== input.form) return;
  const follows = (button) => input.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
  const buttons = [...input.form.querySelectorAll("button:not([type=button], .result *)")];
  const meant = input.closest(".pick") ? null : buttons.find(follows);
  if (meant === pressed) return;
  event.preventDefault();
  meant?.click();
}, { capture: true });

// A dialog that was closed opens again as it was left, so that a slip of Esc loses no choice.
let closedDialog = null;

document.addEventListener("htmx:confirm", (event) => {
  if (!closedDialog || !event.detail.elt.matches("[aria-haspopup=dialog]")) return;
  event.preventDefault();
  document.getElementById("dialog").replaceChildren(closedDialog);
  closedDialog.showModal();
  htmx.trigger(closedDialog.querySelector("[data-live]"), "change");
});

htmx.onLoad((loaded) => {
  if (loaded.matches("[data-reveal]")) loaded.scrollIntoView({ block: "nearest" });
  const dialog = document.querySelector("dialog:not([open])");
  if (dialog && dialog !== closedDialog) {
    dialog.addEventListener("close", () => {
      // One that an address opened may be for something other than the page's own button.
      if (location.pathname.endsWith("/scan")) history.replaceState(null, "", dialog.dataset.page);
      else closedDialog = dialog;
      dialog.remove();
    });
    dialog.showModal();
  }
  // A new step takes the focus once, so that the keyboard and a screen reader start at its top.
  const step = document.querySelector("[data-step]");
  if (step && !step.announced) {
    step.announced = true;
    step.focus();
  }
});

// On a phone a list has no headings, so each cell carries its own.
function labelCells() {
  for (const table of document.querySelectorAll("table.list")) {
    const headings = [...table.tHead.rows[0].cells].map((heading) => heading.textContent);
    for (const row of table.tBodies[0].rows) {
      let column = 0;
      for (const cell of row.cells) {
        cell.dataset.label = cell.colSpan === 1 && cell.textContent.trim() ? headings[column] ?? "" : "";
        column += cell.colSpan;
      }
    }
  }
}
document.addEventListener("DOMContentLoaded", labelCells);
document.addEventListener("htmx:afterSettle", labelCells);

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `assay_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
}

function copyCode(button) {
  const code = button.parentElement.querySelector("pre");
  getSelection().selectAllChildren(code);
  navigator.clipboard?.writeText(code.textContent);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-toggle]")) toggleTheme();
  if (target.closest("[data-copy]")) copyCode(target.closest("[data-copy]"));
  if (target.closest("[data-close]")) target.closest("dialog").close();
  if (target.closest("#toasts")) target.closest("#toasts").replaceChildren();
});

document.addEventListener("change", ({ target }) => {
  const form = target.closest("form");
  const counter = form?.querySelector("[data-picked]");
  if (!counter) return;
  const boxes = [...form.querySelectorAll("tbody .pick input")];
  if (target.matches("[data-pick-all]")) boxes.forEach((box) => (box.checked = target.checked));
  counter.textContent = `${boxes.filter((box) => box.checked).length} selected`;
});

// "/" goes to the search box; j and k walk a list's rows; x picks the row.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox], [type=radio]), select, textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const area = document.querySelector("dialog[open]") ?? document;
  const row = event.target.closest("tr");
  if (event.key === "/") {
    event.preventDefault();
    area.querySelector("input[type=search]")?.focus();
  } else if (event.key === "j" || event.key === "k") {
    const links = [...area.querySelectorAll("tbody a.strong")];
    const here = links.findIndex((link) => row?.contains(link));
    links[Math.max(0, here + (event.key === "j" ? 1 : -1))]?.focus();
  } else if (event.key === "x") {
    row?.querySelector(".pick input")?.click();
  }
});
