// Keeps what was typed into a form until that form is saved, so that it outlasts a reload, a link, another form's
// save and a change of the rule type. Drafts stay in the tab's session storage. Secrets are never kept.
"use strict";

const draftInputs = "input[name], select[name], textarea[name]";
const neverKept = "[type=password], [type=hidden], [type=file], .secret, .pick *, .bulk *, .result *, .gate *, dialog *";
const isTick = (input) => input.matches("[type=checkbox], [type=radio]");
const isKept = (input) => input.matches(draftInputs) && !input.matches(neverKept) && input.form?.matches("[hx-post]");
const inputsOf = (form) => [...form.querySelectorAll(draftInputs)];
const namesakes = (input) => inputsOf(input.form).filter((other) => other.name === input.name);

function draftKey(form) {
  const address = form.getAttribute("hx-post");
  const twins = [...document.forms].filter((other) => other.getAttribute("hx-post") === address);
  return JSON.stringify([document.body.dataset.user, location.pathname, location.search, address, twins.indexOf(form)]);
}

const readDraft = (form) => JSON.parse(sessionStorage.getItem(draftKey(form)));
const dropDraft = (form) => form && sessionStorage.removeItem(draftKey(form));

// The hidden inputs that say which version a form showed belong to its draft, or saving an old draft could undo
// what somebody else has changed since.
const versionInputs = (form) => [...form.querySelectorAll("[data-version]")];

document.addEventListener("input", ({ target }) => {
  if (!isKept(target)) return;
  const draft = readDraft(target.form) ?? { values: {}, versions: versionInputs(target.form).map(({ value }) => value) };
  draft.values[target.name] = namesakes(target).filter((input) => !isTick(input) || input.checked).map(({ value }) => value);
  sessionStorage.setItem(draftKey(target.form), JSON.stringify(draft));
});

// restoreInput reports whether it changed the input.
function restoreInput(input, values) {
  if (isTick(input)) {
    const was = input.checked;
    input.checked = values.includes(input.value);
    return input.checked !== was;
  }
  const value = values[namesakes(input).indexOf(input)];
  const isOffered = !input.options || [...input.options].some((option) => option.value === value);
  if (value === undefined || value === input.value || !isOffered) return false;
  input.value = value;
  return true;
}

const seenInputs = new WeakSet();

function restoreDraft(form, isNewPage) {
  const fresh = inputsOf(form).filter((input) => isKept(input) && !seenInputs.has(input));
  fresh.forEach((input) => seenInputs.add(input));
  const draft = fresh.length > 0 && readDraft(form);
  if (!draft) return;
  const restored = fresh.filter((input) => Object.hasOwn(draft.values, input.name) && restoreInput(input, draft.values[input.name]));
  if (isNewPage && restored.length === 0) return dropDraft(form);
  if (isNewPage) {
    versionInputs(form).forEach((input, i) => (input.value = draft.versions[i] ?? input.value));
    form.querySelector(".result")?.replaceChildren(document.getElementById("draft-restored").content.cloneNode(true));
  }
  // Some inputs decide which others the form has.
  for (const input of restored) input.dispatchEvent(new Event("change", { bubbles: true }));
}

htmx.onLoad((loaded) => [...document.forms].forEach((form) => restoreDraft(form, loaded === document.body)));

// A request that leads to another page has saved its own form, and the input that its button includes.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr, requestConfig } }) => {
  if (requestConfig.verb !== "post" || !xhr.getResponseHeader("HX-Redirect")) return;
  dropDraft(elt.closest("form"));
  if (elt.hasAttribute("hx-include")) dropDraft(document.querySelector(elt.getAttribute("hx-include"))?.form);
});

document.addEventListener("reset", ({ target }) => dropDraft(target));

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-discard]")) return;
  target.closest("form").reset();
  location.reload();
});

document.addEventListener("submit", ({ target }) => target.matches("[action='/sign-out']") && sessionStorage.clear());
