// The two panes: English as it is typed, and its Chinese.

import { $, askJson, make } from "./common.js";
import { say } from "./words.js";

const PAUSE_MILLISECONDS = 200;

let timer;
let isAsking = false;
let isStale = false;

// One request at a time, so that answers cannot overtake each other.
export async function translate() {
  isStale = true;
  if (isAsking) return;
  isAsking = $("chinese").ariaBusy = true;
  while (isStale) {
    isStale = false;
    const typed = { text: $("english").value, to: $("script").value, glossary_id: $("glossaries").value };
    try {
      const lines = typed.text.trim() ? await askJson("POST", "page/translate", typed) : [];
      show(lines, typed);
    } catch (error) {
      show([], typed);
      $("findings").replaceChildren(make("li", { className: "bad" }, error.message));
    }
  }
  isAsking = $("chinese").ariaBusy = false;
}

function show(lines, typed) {
  $("chinese").lang = typed.to;
  $("chinese").replaceChildren(marked(lines, "target"));
  $("copy").disabled = !lines.length;
  $("count").textContent = typed.text ? say("characters", typed.text.length) : "";
  if (typed.text === $("english").value) {
    $("marked").replaceChildren(lines.length ? marked(lines, "source") : typed.text);
  }
  $("findings").replaceChildren(...findings(lines));
}

function marked(lines, side) {
  const fragment = new DocumentFragment();
  lines.forEach((line, number) => {
    if (number) fragment.append("\n");
    for (const [text, className] of line[side]) {
      fragment.append(className ? make("mark", { className }, text) : text);
    }
  });
  return fragment;
}

function* findings(lines) {
  const terms = lines.flatMap((line) => line.source).filter(([, kind]) => kind);
  const placed = terms.filter(([, kind]) => kind === "placed").length;
  if (terms.length) yield make("li", { className: "good" }, say("placed", placed, terms.length));
  for (const [number, line] of lines.entries()) {
    for (const { kind, detail } of line.problems) {
      const place = lines.length > 1 ? `${say("line", number + 1)} · ` : "";
      const className = kind === "near_miss" ? kind : "bad";
      yield make("li", { className }, `${place}${say(kind)}: ${detail}`);
    }
  }
}

$("english").addEventListener("input", () => {
  $("marked").textContent = $("english").value;
  clearTimeout(timer);
  timer = setTimeout(translate, PAUSE_MILLISECONDS);
});

$("script").value = localStorage.script ?? "zh-Hans";
$("script").addEventListener("change", () => {
  localStorage.script = $("script").value;
  translate();
});

$("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren($("chinese"));
  // Browsers offer the clipboard only to localhost and HTTPS.
  if (navigator.clipboard) await navigator.clipboard.writeText($("chinese").textContent);
  else document.execCommand("copy");
  $("copy").textContent = say("copied");
  setTimeout(() => ($("copy").textContent = say("copy")), 1500);
});
