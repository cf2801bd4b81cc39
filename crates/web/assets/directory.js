// The list of people, and the view of what needs the owner's review.
import { write } from "./api.js";
import { conflictCard } from "./conflicts.js";
import { actionButton } from "./dialogs.js";
import {
  button,
  checkbox,
  field,
  fill,
  h,
  heading,
  mutedText,
  row,
  section,
  select,
  tag,
  userText,
} from "./dom.js";
import { mentionCard, operationCard, personLink, previewOperation, suggestionCard } from "./identity.js";
import { pagedList } from "./loading.js";
import { addFreeTextNote, addPerson } from "./notes.js";
import { initials } from "./pictures.js";
import { href, route } from "./route.js";

/** @typedef {import("./api.js").Shapes["Person"]} Person */

const TIES = {
  "": "Anyone",
  parent: "Parents",
  child: "Children",
  sibling: "Siblings",
  relative: "Relatives",
  partner: "Partners",
  spouse: "Spouses",
  friend: "Friends",
  colleague: "Colleagues",
  collaborator: "Collaborators",
  reports_to: "Reporting lines",
};

/**
 * A person's initials, on a colour that is chosen by their id.
 * @param {Person} person
 */
export const avatar = (person) =>
  h(
    "span",
    { class: `avatar tone${parseInt(person.id.slice(-2), 16) % 4}`, "aria-hidden": "true" },
    initials(person.display_name),
  );

/** @param {Person} person */
const entry = (person) =>
  h(
    "a",
    { class: "card entry", href: href(`/people/${person.id}`) },
    avatar(person),
    userText(person.display_name),
    person.pinned && tag("Pinned", "good"),
  );

/** The view at `#/people`. Its filters are kept in the URL. */
export function directory() {
  const found = h("div");
  const draw = () => {
    const { text, relationship, pinned, sort = "recent" } = Object.fromEntries(route().query);
    const empty =
      text || relationship || pinned
        ? "Nobody matches. Try fewer letters, or another filter."
        : [
            "Nobody is here yet. Add a person, or ",
            h("a", { href: href("/imports") }, "import your mail"),
            ".",
          ];
    fill(found, pagedList("/people", { text, relationship, pinned, sort }, entry, { empty, style: "grid" }));
  };
  let typing = 0;
  /** @param {{ target: HTMLInputElement }} event */
  const oninput = ({ target }) => {
    history.replaceState(
      null,
      "",
      href("/people", { [target.name]: target.type === "checkbox" && !target.checked ? null : target.value }),
    );
    clearTimeout(typing);
    typing = window.setTimeout(draw, 120);
  };
  const { query } = route();
  draw();
  return [
    heading(
      "People",
      button("Add a note", addFreeTextNote, "edit"),
      button("Add a person", addPerson, "primary edit"),
    ),
    h(
      "div",
      { class: "row filters", role: "search", oninput },
      field(
        "Search",
        h("input", {
          type: "search",
          name: "text",
          value: query.get("text"),
          placeholder: "Name or address",
          maxlength: 320,
        }),
      ),
      field("Relationship", select({ name: "relationship" }, TIES, query.get("relationship"))),
      field(
        "Order",
        select({ name: "sort" }, { recent: "Recent first", name: "By name" }, query.get("sort")),
      ),
      checkbox("Pinned only", { name: "pinned", value: "true", checked: query.has("pinned") }),
    ),
    found,
  ];
}

/**
 * A card on which the owner confirms an entry, or says that it is not a person.
 * @param {Person} person
 */
function unconfirmedCard(person) {
  const dismiss = () =>
    previewOperation("Dismiss", `${person.display_name} will leave the directory.`, {
      operation: "not_a_person",
      source_id: person.id,
    });
  return h(
    "article",
    { class: "card" },
    h("p", {}, personLink(person)),
    row(
      actionButton(
        "Confirm",
        () => write(`/people/${person.id}`, { expected_revision: person.revision, confirm: true }, "PATCH"),
        "Confirmed",
      ),
      button("Not a person", dismiss, "plain edit"),
    ),
  );
}

/** The view at `#/review`. */
export function review() {
  return [
    heading("Needs review"),
    section(
      "Conflicts",
      pagedList("/conflicts", { limit: 10 }, conflictCard, {
        empty: "No note contradicts what you wrote.",
      }),
    ),
    section(
      "Possible duplicates",
      pagedList("/people/merge-suggestions", { limit: 10 }, suggestionCard, {
        empty: "No duplicates are suspected.",
      }),
    ),
    section(
      "Known only from your words",
      pagedList("/people", { review: true, limit: 10 }, unconfirmedCard, {
        empty: "Everyone has an address, or your confirmation.",
      }),
    ),
    section(
      "Unclear mentions",
      mutedText("Kith does not guess between two people."),
      pagedList("/mentions", { outcome: "ambiguous", limit: 10 }, mentionCard, {
        empty: "No mention is in doubt.",
      }),
    ),
    section(
      "Past decisions",
      pagedList("/people/identity-operations", { limit: 10 }, operationCard, {
        empty: "Nobody has been merged or split.",
      }),
    ),
  ];
}
