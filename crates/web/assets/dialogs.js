// Dialogs, forms that keep what was typed, and brief confirmations.
import { Problem } from "./api.js";
import { button, fill, h, quiet, row, said } from "./dom.js";
import { notice } from "./loading.js";
import { refresh } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

export const announcements = h("div", { class: "toast", role: "status" });
let fading = 0;

/** @param {string} text */
export function announce(text) {
  fill(announcements, h("p", {}, text));
  clearTimeout(fading);
  fading = window.setTimeout(() => fill(announcements), 5000);
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function dialog(title, ...content) {
  const top = h(
    "div",
    { class: "heading" },
    h("h2", {}, said(title)),
    button("Close", () => box.close(), "plain"),
  );
  /** @type {HTMLDialogElement} */
  const box = h(
    "dialog",
    { "aria-label": title, onclose: (event) => event.target.remove() },
    top,
    ...content,
  );
  document.body.append(box);
  box.showModal();
  /** @type {HTMLElement | null} */ (box.querySelector("input, textarea, select"))?.focus();
  return box;
}

/**
 * @typedef {object} Asking
 * @property {string} action The button's label.
 * @property {boolean} [danger]
 * @property {string} [failed] What to say if it is refused.
 * @property {(values: Record<string, string>, all: FormData) => Promise<any>} submit
 * @property {() => Promise<string>} [reread] Takes up the latest revision, and gives its words.
 */

/**
 * @param {Asking} asking
 * @param {Child[]} fields
 */
export function form({ action, danger, submit, reread, failed = "That was not saved" }, ...fields) {
  const [fault, go] = [
    h("div", { role: "alert" }),
    h("button", { class: danger ? "danger" : "primary" }, action),
  ];
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const all = new FormData(box);
    go.disabled = true;
    fill(fault);
    try {
      await submit(/** @type {Record<string, string>} */ (Object.fromEntries(all)), all);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const latest = error.code === "stale_revision" ? await reread?.().catch(() => undefined) : undefined;
      fill(
        fault,
        latest === undefined
          ? notice(failed, quiet(error.message))
          : notice(
              "Someone changed this meanwhile",
              quiet("It now says: ", said(latest)),
              quiet(`What you typed is kept. Press “${action}” again to go ahead.`),
            ),
      );
    } finally {
      go.disabled = false;
    }
  };
  const box = h("form", { class: "stack", onsubmit }, ...fields, fault, row(go));
  return box;
}

/**
 * A form in a dialog, which closes and redraws the view once it is saved.
 * @param {string} title
 * @param {Asking} asking
 * @param {Child[]} fields
 */
export function ask(title, asking, ...fields) {
  /** @type {Asking["submit"]} */
  const submit = async (values, all) => {
    await asking.submit(values, all);
    box.close();
    refresh();
  };
  const box = dialog(title, form({ ...asking, submit }, ...fields));
}

/**
 * A button that writes at once.
 * @param {string} label
 * @param {() => Promise<unknown>} write
 * @param {string} done
 * @param {string} [style]
 */
export function act(label, write, done, style = "") {
  const run = async () => {
    // Disabling it would drop the focus.
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      await write();
      announce(done);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      announce(
        error.code === "stale_revision"
          ? "Someone changed this meanwhile. Look again, and repeat it if you still want to."
          : `That was not saved: ${error.message}`,
      );
    }
    refresh();
  };
  const control = button(label, run, `edit ${style}`);
  return control;
}
