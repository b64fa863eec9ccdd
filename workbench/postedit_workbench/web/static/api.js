// The server. It counts code points where this page counts UTF-16 units: `toPoints` and `fromPoints` convert.

import { element } from "./dom.js";

class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(method, path, body, signal) {
  const json = body !== undefined && !(body instanceof FormData);
  const sent = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(`/api${path}`, { method, signal, ...sent }).catch(() => {
    throw new Refusal("The server does not answer.", 0);
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? `The server answered with status ${response.status}.`, response.status);
}

export async function call(...details) {
  const response = await request(...details);
  return response.status === 204 ? null : response.json();
}

export async function download(path) {
  const response = await request("GET", path);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const explain = (error) =>
  error.status === 503 ? "The models are not answering. Typing, saving and export still work." : error.message;

export const toPoints = (text, unit) => [...text.slice(0, unit)].length;

/** A function from an offset of the server's in that text to one of the page's. */
export function fromPoints(text) {
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  return (point) => units[point];
}
