// The glossary table. Each change is stored on the server at once.

import { $, ask, askJson, formOf, make, save } from "./common.js";
import { translate } from "./typing.js";
import { say } from "./words.js";

const ROWS_SHOWN = 200;
const ROWS_WITHOUT_FILTER = 8;

export let overview = { glossaries: [], server_terms: 0, upload_bytes: Infinity };
let shown = { id: "", entries: [] };
let changes = Promise.resolve();

const chosen = () => overview.glossaries.find(({ id }) => id === $("glossaries").value);
const pathOf = (id) => `page/glossaries/${id}`;
const targetsIn = (text, source) => (source.includes("|") ? [text] : text.split(/[|｜]/));

export const loadGlossaries = () => change(() => choose(localStorage.glossary));

// Changes run in turn, and each ends with a message or none, and a new translation.
function change(action) {
  changes = changes.then(async () => {
    try {
      note((await action()) ?? "", "good");
    } catch (error) {
      note(error.message, "bad");
    }
    translate();
  });
  return changes;
}

function note(text, kind) {
  Object.assign($("glossary-note"), { textContent: text, className: `note ${kind}` });
}

async function choose(id) {
  overview = await askJson("GET", "page/overview");
  const options = overview.glossaries.map((each) => new Option(each.name, each.id, false, each.id === id));
  $("glossaries").replaceChildren(new Option(say("noGlossary"), ""), ...options);
  localStorage.glossary = $("glossaries").value;
  await reload($("glossaries").value);
  drawTable();
}

async function reload(id) {
  shown = { id, entries: id ? await askJson("GET", pathOf(id)) : [] };
}

async function create(name) {
  await choose((await askJson("POST", "page/glossaries", { name })).id);
}

// The one that every earlier change has left open. A first term needs somewhere to go.
async function openGlossary() {
  if (shown.id) return shown.id;
  const name = say("firstGlossary");
  const existing = overview.glossaries.find((each) => each.name === name);
  await (existing ? choose(existing.id) : create(name));
  return shown.id;
}

// The choice may change while an edit waits its turn, so each edit names its own glossary.
async function edit(id, row) {
  const stored = await askJson("PATCH", pathOf(id), row);
  if (id === shown.id) await reload(id);
  return stored.source;
}

function drawTable() {
  const { entries } = shown;
  $("filter").hidden = entries.length <= ROWS_WITHOUT_FILTER;
  const wanted = $("filter").hidden ? "" : $("filter").value.toLowerCase();
  const found = entries.filter(([source, targets]) => `${source} ${targets}`.toLowerCase().includes(wanted));
  $("terms").hidden = !found.length;
  $("terms").tBodies[0].replaceChildren(...found.toReversed().slice(0, ROWS_SHOWN).map(drawRow));
  for (const id of ["delete-glossary", "export", "export-format"]) $(id).disabled = !chosen();
  $("glossary-size").textContent = [
    entries.length ? say("terms", entries.length) : say("noTerms"),
    found.length > ROWS_SHOWN && say("shown", ROWS_SHOWN),
    overview.server_terms && say("serverTerms", overview.server_terms),
  ].filter(Boolean).join(" · ");
}

function drawRow([source, targets, forbidden]) {
  const { id } = shown;
  const english = make("input", { value: source, lang: "en", ariaLabel: say("sourceTerm") });
  const chinese = make("input", { value: targets.join(" | "), lang: "zh", ariaLabel: say("targetTerm") });
  if (targets.length) chinese.placeholder = say("keptAsIs");
  // The row is not drawn again, so the keyboard's focus stays where it went.
  english.onchange = chinese.onchange = () => {
    english.value = english.value.trim() || source;
    const row = { source: english.value, targets: targetsIn(chinese.value, english.value) };
    change(async () => void (source = await edit(id, { was: source, ...row })));
  };
  const onclick = () => change(async () => {
    await edit(id, { was: source });
    drawTable();
    $("new-source").focus();
    return say("removed", `${source} → ${chinese.value}`);
  });
  const remove = make("button", { className: "quiet", ariaLabel: say("remove", source), onclick }, "×");
  const rules = forbidden.length ? make("small", {}, say("never", forbidden.join("、"))) : "";
  return make("tr", {}, make("td", {}, english), make("td", {}, chinese, rules), make("td", {}, remove));
}

$("filter").addEventListener("input", drawTable);
$("glossaries").addEventListener("change", ({ target: { value } }) => change(() => choose(value)));

$("add-term").addEventListener("submit", (event) => {
  event.preventDefault();
  const [source, target] = [$("new-source").value, $("new-target").value];
  $("add-term").reset();
  $("new-source").focus();
  change(async () => {
    await edit(await openGlossary(), { source, targets: targetsIn(target, source) }).catch((error) => {
      if (!$("new-source").value) [$("new-source").value, $("new-target").value] = [source, target];
      throw error;
    });
    drawTable();
  });
});

$("new-glossary").addEventListener("click", () => {
  const name = prompt(say("nameIt"))?.trim();
  if (name) change(() => create(name));
});

$("delete-glossary").addEventListener("click", () => {
  const { id, name } = chosen();
  if (!confirm(say("confirmDelete", name))) return;
  change(async () => {
    await ask("DELETE", `v3/glossaries/${id}`);
    await choose("");
  });
});

$("import").addEventListener("click", () => $("import-file").click());
$("import-file").addEventListener("change", ({ target: picker }) => {
  const form = formOf({ file: picker.files[0], to: $("script").value });
  picker.value = "";
  change(async () => {
    const id = await openGlossary();
    const { imported } = await askJson("POST", `${pathOf(id)}/import`, form);
    await choose(id);
    return say("imported", imported);
  });
});

$("export").addEventListener("click", () => {
  const [{ id, name }, format] = [chosen(), $("export-format").value];
  change(() => save(`${pathOf(id)}/export?format=${format}`, `${name}.${format}`));
});
