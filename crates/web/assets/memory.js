// Memory settings: promotions that wait, rules, and every memory.
import { write } from "./api.js";
import { claimCard } from "./claims.js";
import { act, form } from "./dialogs.js";
import { field, fill, h, heading, quiet, row, said, section, select, tag } from "./dom.js";
import { pages } from "./loading.js";
import { href, refresh, route } from "./route.js";
import { CATEGORIES, date, dotted } from "./words.js";

/** @typedef {import("./api.js").Shapes} Shapes */

/** @param {Shapes["Promotion"]} promotion */
function promotionCard({ id, direction, statement, space, matter, proposed_at }) {
  /** @param {string} decision */
  const decide = (decision) => () => write(`/promotions/${id}`, { decision });
  return h(
    "article",
    { class: "card" },
    statement
      ? h("p", {}, said(statement))
      : quiet("Its original has been corrected or erased, so it cannot be approved."),
    quiet(
      said(
        dotted(
          `${direction === "incoming" ? "From" : "To"} ${space ?? "an erased space"}`,
          matter,
          date(proposed_at),
        ),
      ),
    ),
    row(
      direction === "incoming"
        ? [
            statement && act("Approve", decide("approve"), "Approved", "primary"),
            act("Reject", decide("reject"), "Rejected"),
          ]
        : act("Withdraw", decide("withdraw"), "Withdrawn"),
    ),
  );
}

/** @param {Shapes["Rule"]} rule */
function ruleCard({ id, category, learned, reason }) {
  return h(
    "article",
    { class: "card" },
    h(
      "p",
      { class: "claim" },
      `Never remember ${CATEGORIES[category].toLowerCase()}`,
      learned && tag("Learned; binds assistants only"),
    ),
    reason && quiet(reason),
    row(act("Delete the rule", () => write(`/rules/${id}`, {}, "DELETE"), "Deleted", "plain")),
  );
}

export function memoryPage() {
  const [found, text] = [
    h("div"),
    h("input", { type: "search", maxlength: 320, value: route().query.get("text") }),
  ];
  const category = select({}, { "": "Everything", ...CATEGORIES }, route().query.get("category"));
  /** @param {Shapes["Assertion"]} claim */
  const card = (claim) => claimCard(claim);
  const draw = () =>
    fill(
      found,
      pages("/memories", { text: text.value, category: category.value, limit: 20 }, card, {
        empty: "No memory matches.",
      }),
    );
  const oninput = () => {
    history.replaceState(null, "", href("/memory", { text: text.value, category: category.value }));
    draw();
  };
  draw();
  return [
    heading("Memory"),
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        { class: "stack aside" },
        section(
          "Waiting for approval",
          pages("/promotions", { state: "pending" }, promotionCard, { empty: "No promotion is waiting." }),
        ),
        section(
          "Rules",
          pages("/rules", {}, ruleCard, { empty: "Kith may remember anything." }),
          h(
            "div",
            { class: "edit" },
            form(
              { action: "Add the rule", submit: (values) => write("/rules", values).then(refresh) },
              field("Never remember", select({ name: "category" }, CATEGORIES, "preference")),
            ),
          ),
        ),
      ),
      section(
        "Memories",
        h(
          "div",
          { class: "row filters", role: "search", oninput },
          field("Search memories", text),
          field("Kind", category),
        ),
        found,
      ),
    ),
  ];
}
