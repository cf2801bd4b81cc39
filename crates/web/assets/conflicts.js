// Where an assistant's note contradicts what the owner wrote.
import { write } from "./api.js";
import { act } from "./dialogs.js";
import { h, quiet, row, said } from "./dom.js";
import { dotted, period, sentence } from "./words.js";

/** @typedef {import("./api.js").Shapes["Assertion"]} Claim */

/**
 * @param {string} whose
 * @param {Claim} claim
 * @param {string} label
 */
function side(whose, claim, label) {
  const affirm = () =>
    write(`/assertions/${claim.id}/corrections`, { operation: "affirm", expected_revision: claim.revision });
  return [
    quiet(dotted(whose, period(claim))),
    h("p", {}, said(sentence(claim))),
    row(act(label, affirm, "Settled")),
  ];
}

/** @param {{ written: Claim[], noted: Claim }} conflict */
export function conflictCard({ written, noted }) {
  return h(
    "article",
    { class: "card" },
    ...written.flatMap((claim) => side("You wrote", claim, "Keep mine")),
    ...side("A note says", noted, "Accept the note"),
  );
}
