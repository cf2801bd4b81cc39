// Building elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Spells out the characters that would reorder the text around them.
 * @param {string} text
 */
export function plain(text) {
  return text.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `[U+${mark.charCodeAt(0).toString(16).toUpperCase()}]`,
  );
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const leaves = /** @type {Leaf[]} */ (children.flat(2)).filter((leaf) => leaf || leaf === 0);
  element.replaceChildren(...leaves.map((leaf) => (leaf instanceof Node ? leaf : plain(String(leaf)))));
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function dress(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value || value === 0 || value === "")
      element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(dress(document.createElement(tag), attributes), ...children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/**
 * Someone's words or name, kept from reordering what surrounds them.
 * @param {string | null | undefined} text
 */
export const said = (text) => h("bdi", {}, text);

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {string} [style] `edit` hides it while the past is shown.
 */
export const button = (label, onclick, style) =>
  h("button", { type: "button", class: style, onclick }, label);

/**
 * @param {string} label
 * @param {string} [tone]
 */
export const tag = (label, tone = "") => h("span", { class: `tag ${tone}` }, label);

/** @param {Child[]} children */
export const row = (...children) => h("div", { class: "row" }, ...children);

/** @param {Child[]} children */
export const quiet = (...children) => h("p", { class: "quiet" }, ...children);

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/**
 * @param {string} title
 * @param {Child[]} actions
 */
export const heading = (title, ...actions) =>
  h("div", { class: "heading" }, h("h1", { tabindex: -1 }, said(title)), row(...actions));

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/**
 * @param {string} label
 * @param {Attributes} attributes
 */
export const check = (label, attributes) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", ...attributes }), said(label));

/**
 * @param {Attributes} attributes
 * @param {Record<string, string>} options Labels by value.
 * @param {string | null} [chosen]
 */
export function select(attributes, options, chosen) {
  return h(
    "select",
    attributes,
    Object.entries(options).map(([value, label]) =>
      h("option", { value, selected: value === chosen }, label),
    ),
  );
}

/**
 * @param {string} name
 * @param {string} [text] Set as the value, so that it is saved as it was and not as it is shown.
 */
export function textarea(name, text = "") {
  return Object.assign(h("textarea", { name, rows: 3, required: true, dir: "auto" }), { value: text });
}
