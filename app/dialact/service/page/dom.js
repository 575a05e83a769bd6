// The pieces that every part of the page is made of.

export const byId = (id) => document.getElementById(id);

// Strings only ever become text nodes, so no turn or label can become markup.
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const soft = (...children) => element("span", "soft", ...children);
export const titled = (node, title) => (title ? Object.assign(node, { title }) : node);

export function withShare(node, share) {
  node.style.setProperty("--share", `${100 * share}%`);
  return node;
}

export function fillSection(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).closest("section").hidden = children.length === 0;
}

export function bar(label, share, figure, side = "") {
  const track = withShare(element("span", `track ${side}`), share);
  return element("li", "", element("span", "", element("bdi", "", label)), track, element("span", "", figure));
}

// A line that opens to show the rest of a list, which is built only then.
export function more(count, build) {
  const details = element("details", "", element("summary", "soft", `${count} more`));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}
