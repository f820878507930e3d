// Elements are built from nodes and text, never from markup, so that no label or sentence can become code.

import { route } from "./address.js";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function put(parent, ...children) {
  parent.replaceChildren();
  fill(parent, {}, children);
}

export const tripleOf = ({ subject, predicate, object }) => ({ subject, predicate, object });

export const count = (number, noun) => number.toLocaleString("en") + (noun ? ` ${noun}${number === 1 ? "" : "s"}` : "");

export const time = (iso) => new Date(iso).toLocaleString();

export const soft = (...children) => html("p", { class: "soft" }, ...children);

export const row = (...children) => html("div", { class: "row" }, ...children);

export const problem = (error) => html("p", { class: "error", role: "alert" }, error.message);

export const badge = (status) => html("span", { class: `badge ${status}` }, status);

export const link = (text, view, parameters) => html("a", { href: route(view, parameters) }, text);

export const button = (text, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, text);

export const field = (name, control) => html("label", { class: "field" }, html("span", {}, name), control);

// The options are pairs of a value and its text.
export function select(name, options, chosen) {
  const option = ([value, text]) => html("option", { value, selected: value === chosen }, text);
  return html("select", { name }, options.map(option));
}

export function entityLink(fact, side) {
  const label = fact[`${side}_label`];
  return fact[side].startsWith("urn:kgpop:date:") ? label : link(label, "entity", { iri: fact[side] });
}

export const factCells = (fact) => [
  entityLink(fact, "subject"),
  link(fact.predicate_label, "fact", tripleOf(fact)),
  entityLink(fact, "object"),
];

// On a narrow screen a row becomes a block, in which each cell is named by its `data-name`.
export function table(header, rows) {
  const head = html("tr", {}, header.map((name) => html("th", {}, name)));
  const line = (cells) => html("tr", {}, cells.map((cell, at) => html("td", { "data-name": header[at] }, html("div", {}, cell))));
  return html("div", { class: "card" }, html("table", {}, html("thead", {}, head), html("tbody", {}, rows.map(line))));
}

// For a page of rows that each have the `total` count.
export function pager(view, parameters, rows) {
  const skip = Number(parameters.skip ?? 0), total = rows[0]?.total ?? 0, end = skip + rows.length;
  if (!skip && end >= total) return null;
  const to = (text, first) => link(text, view, { ...parameters, skip: first });
  const range = rows.length > 0 && html("span", { class: "soft" }, `${count(skip + 1)} to ${count(end)} of ${count(total)}`);
  return row(range, skip > 0 && to("First page", 0), end < total && to("Next page", end));
}
