// The glossary table. Each change is stored on the server at once.

import { $, ask, askJson, formOf, make, save } from "./common.js";
import { translate } from "./typing.js";
import { say } from "./words.js";

const ROWS_SHOWN = 200;
const ROWS_WITHOUT_FILTER = 8;
const SEPARATOR = " | ";

export let overview = { glossaries: [], server_terms: 0, upload_bytes: Infinity };
let entries = [];
let changes = Promise.resolve();

const chosen = () => overview.glossaries.find(({ id }) => id === $("glossaries").value);
const pathOfChosen = () => `page/glossaries/${chosen().id}`;
const targetsIn = (text) => text.split(SEPARATOR);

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
  entries = chosen() ? await askJson("GET", pathOfChosen()) : [];
  drawTable();
}

async function create(name) {
  await choose((await askJson("POST", "page/glossaries", { name })).id);
}

async function chooseSome() {
  if (chosen()) return;
  const name = say("firstGlossary");
  const existing = overview.glossaries.find((each) => each.name === name);
  await (existing ? choose(existing.id) : create(name));
}

async function edit(row) {
  await chooseSome();
  await ask("PATCH", pathOfChosen(), row);
  entries = await askJson("GET", pathOfChosen());
}

function drawTable() {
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
  const english = make("input", { value: source, lang: "en", ariaLabel: say("sourceTerm") });
  const chinese = make("input", { value: targets.join(SEPARATOR), lang: "zh", ariaLabel: say("targetTerm") });
  if (targets.length) chinese.placeholder = say("keptAsIs");
  // The row is not drawn again, so the keyboard's focus stays where it went.
  english.onchange = chinese.onchange = () => change(async () => {
    english.value = english.value.trim().replace(/\s+/g, " ") || source;
    await edit({ was: source, source: english.value, targets: targetsIn(chinese.value) });
    source = english.value;
  });
  const onclick = () => change(async () => {
    await edit({ was: source });
    drawTable();
    $("new-source").focus();
    return say("removed", `${source} → ${chinese.value}`);
  });
  const remove = make("button", { className: "quiet", ariaLabel: say("remove", source), onclick }, "×");
  const rules = forbidden.length ? make("small", {}, say("never", forbidden.join("、"))) : "";
  return make("tr", {}, make("td", {}, english), make("td", {}, chinese, rules), make("td", {}, remove));
}

$("filter").addEventListener("input", drawTable);
$("glossaries").addEventListener("change", () => change(() => choose($("glossaries").value)));

$("add-term").addEventListener("submit", (event) => {
  event.preventDefault();
  const [source, target] = [$("new-source").value, $("new-target").value];
  $("add-term").reset();
  $("new-source").focus();
  change(async () => {
    await edit({ source, targets: targetsIn(target) }).catch((error) => {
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
  if (!confirm(say("confirmDelete", chosen().name))) return;
  change(async () => {
    await ask("DELETE", `v3/glossaries/${chosen().id}`);
    await choose("");
  });
});

$("import").addEventListener("click", () => $("import-file").click());
$("import-file").addEventListener("change", ({ target: picker }) => {
  const form = formOf({ file: picker.files[0], to: $("script").value });
  picker.value = "";
  change(async () => {
    await chooseSome();
    const { imported } = await askJson("POST", `${pathOfChosen()}/import`, form);
    await choose(chosen().id);
    return say("imported", imported);
  });
});

$("export").addEventListener("click", () => {
  const format = $("export-format").value;
  change(() => save(`${pathOfChosen()}/export?format=${format}`, `${chosen().name}.${format}`));
});
