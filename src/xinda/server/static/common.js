// Asking the server, and making elements. Users' text only ever enters the page as text nodes.

import { say } from "./words.js";

export const $ = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export async function ask(method, path, body) {
  const headers = {};
  if (sessionStorage.apiKey) headers.Authorization = `Bearer ${sessionStorage.apiKey}`;
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method, headers, body }).catch(() => {
    throw new Error(say("unreachable"));
  });
  if (response.ok) return response;
  if (response.status === 403) $("key").hidden = false;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? answer.message ?? response.statusText);
}

export const askJson = async (...request) => (await ask(...request)).json();

export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}

export async function save(path, name) {
  const href = URL.createObjectURL(await (await ask("GET", path)).blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
