// Building and updating the page. Strings only ever become text nodes, never markup.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "oninput", "onsubmit"];

export const byId = (id) => document.getElementById(id);

/** An element. Its tag may carry classes: `h("button.primary", {onclick}, "Deal")`. */
export const h = (tag, ...rest) => build((name) => document.createElement(name), tag, rest);
export const svg = (tag, ...rest) => build((name) => document.createElementNS(SVG, name), tag, rest);

function build(create, tag, rest) {
  const [name, ...classes] = tag.split(".");
  const { class: flags = {}, ...attributes } = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = create(name || "div");
  element.classList.add(...classes, ...Object.keys(flags).filter((flag) => flags[flag]));
  for (const [key, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(key)) element[key] = value;
    else if (value != null && (value !== false || key.startsWith("aria-"))) {
      element.setAttribute(key, value);
    }
  }
  element.append(...nodes(rest));
  return element;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : new Text(child)));
}

/** Give `parent` these children, changing only what differs, so focus and scrolling stay put. */
export function patch(parent, ...children) {
  const freshNodes = nodes(children);
  freshNodes.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(fresh);
    else if (old.nodeName !== fresh.nodeName || kind(old) !== kind(fresh)) old.replaceWith(fresh);
    else if (old instanceof Element) patchElement(old, fresh);
    else if (old.data !== fresh.data) old.data = fresh.data;
  });
  while (parent.childNodes.length > freshNodes.length) parent.lastChild.remove();
}

const kind = (node) => node.classList?.[0];

function patchElement(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "style") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const handler of HANDLERS) old[handler] = fresh[handler];
  patch(old, [...fresh.childNodes]);
}
