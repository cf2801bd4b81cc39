// Kith's HTTP API, as the signed-in session.
import { clocks } from "./route.js";

/** @typedef {import("kith-api").components["schemas"]} Shapes */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/** @type {Record<string, string | undefined>} In place of messages that are worded for a program. */
const ADVICE = {
  owner_required: "Only the owner can do this. Sign in with a link, or with an owner's token.",
  above_ceiling: "New records are sensitive, which is more than this token may see. Sign in with a link.",
  kept_apart: "You said that these two are not the same. Undo that first, under Needs review.",
  stale_preview: "Something has changed since the preview. Close this, and start again.",
  preview_expired: "The preview has expired. Close this, and start again.",
  never_remember: "One of your rules forbids remembering this. See Memory.",
};

export class Problem extends Error {
  /** @param {Pick<Shapes["Problem"], "code" | "message"> & Partial<Shapes["Problem"]>} problem */
  constructor({ code, message, details }) {
    super(ADVICE[code] ?? message.replace(/^`[^`]*`: (.)/, (_, first) => first.toUpperCase()));
    this.code = code;
    this.details = details ?? {};
  }
}

const unreachable = () =>
  new Problem({ code: "unreachable", message: "Kith cannot be reached. Check that it is running." });

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A tab keeps to the session that it began with, so that it never acts in another tab's space. */
let csrf = "";

/** Takes up the browser's latest session, and says whether there is one. */
export function adoptSession() {
  csrf = localStorage.getItem("csrf") ?? "";
  return csrf !== "";
}

/** @returns {Record<string, string>} */
export function credentials() {
  const space = sessionStorage.getItem("space");
  // A header is bytes, and a space's name may be any text.
  const bytes = String.fromCharCode(...new TextEncoder().encode(space ?? ""));
  return { "Kith-Csrf": csrf, ...(space && { "Kith-Space": bytes }) };
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} request
 * @returns {Promise<any>}
 */
async function send(path, query, request) {
  const pairs = Object.entries(query)
    .filter(([, value]) => value || value === 0)
    .map(([name, value]) => [name, String(value)]);
  const reply = await fetch(`/v1${path}?${new URLSearchParams(pairs)}`, {
    ...request,
    headers: { ...credentials(), ...request.headers },
  }).catch(() => null);
  const body = await reply?.json().catch(() => null);
  if (reply?.ok && body) return body;
  throw body?.error ? new Problem(body.error) : unreachable();
}

/** The present, whatever the page's clocks say. */
export const NOW = { as_of: null, known_at: null };

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {object} [question] For a read that is posted.
 */
export function read(path, query, question) {
  return send(
    path,
    { ceiling: "restricted", ...clocks(), ...query },
    question ? { method: "POST", body: JSON.stringify(question) } : {},
  );
}

/** The key of the last write if its answer was lost, so that sending it again does it once. */
let unanswered = { request: "", key: "" };

/**
 * @param {string} path
 * @param {object} body
 * @param {string} [method]
 */
export async function write(path, body, method = "POST") {
  const request = JSON.stringify([method, path, body]);
  const key = request === unanswered.request ? unanswered.key : newKey();
  unanswered = { request: "", key: "" };
  try {
    return await send(path, {}, { method, body: JSON.stringify(body), headers: { "Idempotency-Key": key } });
  } catch (error) {
    if (error instanceof Problem && ["unreachable", "unavailable", "overloaded"].includes(error.code))
      unanswered = { request, key };
    throw error;
  }
}

/**
 * @param {File} file
 * @param {(share: number) => void} report
 * @returns {Promise<Shapes["Upload"]>}
 */
export function upload(file, report) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", "/v1/people/imports/uploads");
    for (const [name, value] of Object.entries({ ...credentials(), "Idempotency-Key": newKey() }))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => report(loaded / total);
    request.onloadend = () => {
      if (request.status === 201) resolve(request.response);
      else reject(request.response?.error ? new Problem(request.response.error) : unreachable());
    };
    request.send(file);
  });
}
