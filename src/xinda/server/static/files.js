// Documents: drop one in, and download it with its report.

import { $, askJson, formOf, make, save } from "./common.js";
import { overview } from "./glossary.js";
import { say } from "./words.js";

const POLL_MILLISECONDS = 400;

async function send(file) {
  const status = make("small", { className: "faint" }, say("queued"));
  const row = make("li", {}, make("p", {}, file.name, status));
  const fail = (error) => Object.assign(status, { textContent: error.message, className: "bad" });
  $("uploads").prepend(row);
  try {
    if (file.size > overview.upload_bytes) throw new Error(say("tooLarge", overview.upload_bytes >> 20));
    const to = $("script").value;
    let upload = await askJson("POST", "page/files", formOf({ file, to, glossary_id: $("glossaries").value }));
    const path = `page/files/${upload.id}`;
    while (upload.status !== "done") {
      if (upload.error) throw new Error(upload.error);
      status.textContent = say(upload.status);
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      upload = await askJson("GET", path);
    }
    status.textContent = say("done", upload.failures);
    status.className = upload.failures ? "near_miss" : "good";
    const button = (label, className, part, name) => {
      const node = make("button", { className, onclick: () => save(`${path}/${part}`, name).catch(fail) }, say(label));
      node.dataset.say = label;
      return node;
    };
    row.append(
      button("report", "", "report", `${file.name}.report.html`),
      button("download", "primary", "result", file.name.replace(/\.\w+$/, `.${to}$&`)),
    );
  } catch (error) {
    fail(error);
  }
}

$("drop").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", ({ target: picker }) => {
  [...picker.files].forEach(send);
  picker.value = "";
});

// A file may be dropped anywhere, or a near miss would make the browser leave the page for it.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") [...event.dataTransfer.files].forEach(send);
  });
}
