// Elements are built from nodes and text, never from markup, so that no label or sentence can become code.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const route = (view, parameters) => `#${view}?${new URLSearchParams(parameters)}`;

export const tripleOf = ({ subject, predicate, object }) => ({ subject, predicate, object });

export const count = (number) => number.toLocaleString("en");

// Rounded down, so that only an accepted fact shows 1.00, and none below the threshold seems to reach it.
export const confidence = (fact) => (Math.floor(fact.confidence * 100 + 1e-9) / 100).toFixed(2);

export const soft = (...children) => html("p", { class: "soft" }, ...children);

export function entityLink(fact, side) {
  const label = fact[`${side}_label`];
  return fact[side].startsWith("urn:kgpop:date:") ? label : html("a", { href: route("entity", { iri: fact[side] }) }, label);
}

export function table(header, rows) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, rows.map((cells) => line("td", cells)));
  return html("div", { class: "card" }, html("table", {}, html("thead", {}, line("th", header)), body));
}

export function pager(view, parameters, shown, hasMore) {
  const skip = Number(parameters.skip ?? 0);
  const link = (text, to) => html("a", { href: route(view, { ...parameters, skip: to }) }, text);
  return html("div", { class: "row" }, skip > 0 && link("First page", 0), hasMore && link("Next page", skip + shown));
}

export async function request(path, options) {
  const response = await fetch(new URL(path, location.origin + location.pathname), options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const api = async (name, parameters) => (await request(`api/${name}?${new URLSearchParams(parameters)}`)).json();
