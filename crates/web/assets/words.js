// Dates, counts and codes in plain words.

/** @typedef {import("./api.js").Shapes} Shapes */

/** @param {string} code */
export const spaced = (code) => code.replaceAll("_", " ");

/** @param {string} code */
export const titled = (code) => spaced(code).replace(/^./, (first) => first.toUpperCase());

/**
 * A date, no more precise than it was given.
 * @param {string | null | undefined} text
 */
export function date(text) {
  if (!text) return "Date unknown";
  if (text.length === 4) return text;
  const day = text.length > 7 ? "numeric" : undefined;
  return new Date(text).toLocaleDateString(undefined, {
    year: "numeric",
    month: "short",
    day,
    timeZone: text.length > 10 ? undefined : "UTC",
  });
}

/** @param {string} text */
export const moment = (text) =>
  new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {{ valid_from?: string | null, valid_to?: string | null }} span */
export function period({ valid_from: from, valid_to: to }) {
  if (from && to) return `${date(from)} to ${date(to)}`;
  return from ? `Since ${date(from)}` : to ? `Until ${date(to)}` : "";
}

/**
 * @param {number} count
 * @param {string} plural
 */
export function counted(count, plural) {
  const one = spaced(plural)
    .replace("people", "person")
    .replace(/ies$/, "y")
    .replace(/s and /, " or ")
    .replace(/s$/, "");
  return `${count.toLocaleString()} ${count === 1 ? one : spaced(plural)}`;
}

/** @param {Record<string, number>} counts */
export const tally = (counts) =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([kind, count]) => counted(count, kind.replace("assertions", "claims")))
    .join(", ") || "Nothing";

/** @param {(string | false | null | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {Shapes["Assertion"]} claim */
export function authority(claim) {
  if (claim.attribution) return titled(claim.attribution);
  return {
    owner: "You recorded this",
    owner_stated: "You said this",
    agent: "An assistant noted this",
    reported: "Reported in a message",
  }[claim.authority];
}

/**
 * Kith's own sentences speak of "the owner", who is reading this page.
 * @param {string} sentence
 */
export const toYou = (sentence) =>
  sentence
    .replace(/^The owner is /, "You are ")
    .replace(/^The owner was /, "You were ")
    .replace(/^The owner (\w+)s (to|for|with) /, "You $1 $2 ")
    .replace(/^The owner's /, "Your ")
    .replace(/^The owner /, "You ")
    .replace(/ is an? (\w+) of the owner( \(([^)]+)\))?/g, (_, tie, __, role) => ` is your ${role ?? tie}`)
    .replace(/ is connected to the owner \(([^)]+)\)/g, " is your $1")
    .replace(/\bthe owner's\b/g, "your")
    .replace(/\bthe owner\b/g, "you");

/** @param {Shapes["Assertion"]} claim */
export function sentence(claim) {
  if ("birthday" in claim && claim.birthday && claim.statement.endsWith(claim.birthday)) {
    const yearless = new Date(`2000${claim.birthday.slice(1)}`).toLocaleDateString(undefined, {
      month: "long",
      day: "numeric",
      timeZone: "UTC",
    });
    return toYou(claim.statement).replace(
      claim.birthday,
      claim.birthday.startsWith("--") ? yearless : date(claim.birthday),
    );
  }
  return claim.kind === "fact" ? claim.statement : toYou(claim.statement);
}

export const CATEGORIES = {
  fact: "Facts",
  preference: "Preferences",
  playbook_rule: "Ways of working",
  entity: "Things and dossiers",
};
