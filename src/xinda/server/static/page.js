// Start the page, in the reader's language.

import { $ } from "./common.js";
import "./files.js";
import { loadGlossaries } from "./glossary.js";
import { labelPage, switchLanguage } from "./words.js";

function start() {
  labelPage();
  loadGlossaries();
}

$("language").addEventListener("click", () => {
  switchLanguage();
  start();
});

$("key").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.apiKey = $("key-text").value.trim();
  $("key").hidden = true;
  start();
});

start();
