// Adding a person, a note about one, or a note in your own words.
import { newKey, write } from "./api.js";
import { announce, ask } from "./dialogs.js";
import { field, h, quiet, select, textarea } from "./dom.js";
import { href } from "./route.js";
import { counted } from "./words.js";

/** @typedef {import("./api.js").Shapes} Shapes */

export function addPerson() {
  /** @param {Record<string, string>} values */
  const submit = async ({ display_name, email }) => {
    const person = await write("/people", {
      display_name,
      identifiers: email ? [{ kind: "email", value: email }] : [],
    });
    history.pushState(null, "", href(`/people/${person.id}`));
  };
  ask(
    "Add a person",
    { action: "Add", submit },
    field("Name", h("input", { name: "display_name", required: true, maxlength: 200, dir: "auto" })),
    field("Email address (optional)", h("input", { name: "email", inputmode: "email" })),
  );
}

export function tell() {
  const [key, sent_at] = [newKey(), new Date().toISOString()];
  /** @param {Record<string, string>} values */
  const submit = async ({ text }) => {
    const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    /** @type {Shapes["Formed"]} */
    const { formed } = await write("/messages", {
      conversation: "Notes",
      key,
      role: "owner",
      sent_at,
      text,
      timezone,
    });
    announce(
      formed.length
        ? `Saved, with ${counted(formed.length, "memories")}`
        : "Saved, but Kith formed nothing from it. Try a note on the person's own page.",
    );
  };
  ask(
    "Add a note",
    { action: "Save", submit },
    field("In your own words", textarea("text")),
    quiet("For example: My sister Maya works at Acme. I promised her the photos by Friday."),
  );
}

/** @param {Shapes["Person"]} person */
export function addNote(person) {
  const [them, you] = [{ kind: "person", id: person.id }, { kind: "owner" }];
  const kinds = {
    fact: "A fact",
    preference: "A preference",
    owe: "Something I owe them",
    owed: "Something they owe me",
    meeting: "We met today",
  };
  /** @param {Record<string, string>} values */
  const submit = ({ kind, text }) => {
    if (kind === "meeting")
      return write("/interactions", {
        kind,
        occurred_at: new Date().toLocaleDateString("sv"),
        summary: text,
        participants: [{ person_id: person.id }],
      });
    const [debtor, beneficiary] = kind === "owe" ? [you, them] : [them, you];
    return write(
      "/assertions",
      kind.startsWith("owe")
        ? { kind: "commitment", debtor, beneficiary, description: text }
        : { kind: "fact", category: kind, subject: them, statement: text },
    );
  };
  ask(
    `A note about ${person.display_name}`,
    { action: "Save", submit },
    field("Note", textarea("text")),
    field("It is", select({ name: "kind" }, kinds)),
  );
}
