// Search for an entity, and see its facts as a list and as a graph.

import { remember, route } from "./address.js";
import { badge, button, count, entityLink, html, link, pager, problem, put, row, soft, svg, table, tripleOf } from "./dom.js";
import { alias, merge, notify, split } from "./mending.js";
import { api, latest } from "./server.js";

const NEIGHBOURS_DRAWN = 14;

export async function search(parameters, leaving) {
  const results = html("div"), next = latest(leaving);
  let timer;
  async function find(asked) {
    const signal = next();
    try {
      const found = await api("search", asked, signal);
      const rows = found.map((one) => [link(one.label, "entity", { iri: one.iri }), one.description || one.kind, count(one.facts)]);
      put(results, rows.length ? table(["entity", "what it is", "facts"], rows) : soft("No published fact has such an entity."), pager("search", asked, found));
    } catch (error) {
      if (!signal.aborted) put(results, problem(error));
    }
  }
  function oninput() {
    remember("search", { text: box.value });
    clearTimeout(timer);
    timer = setTimeout(() => find({ text: box.value }), 150);
  }
  const prompt = "Search for an entity";
  const box = html("input", { type: "search", placeholder: prompt, "aria-label": prompt, value: parameters.text, maxlength: 300, autofocus: true, oninput });
  await find(parameters);
  return [box, results];
}

export async function entity(parameters, signal) {
  const { iri } = parameters;
  const facts = await api("entity", parameters, signal);
  if (!facts.length) return [soft("The graph has no fact about ", iri, ". It may have been merged: see ", link("Mends", "mends"), ".")];
  const label = facts[0].subject === iri ? facts[0].subject_label : facts[0].object_label;
  const rows = facts.map((fact) => [
    fact.subject === iri ? fact.predicate_label : `← ${fact.predicate_label}`,
    entityLink(fact, fact.subject === iri ? "object" : "subject"),
    [fact.confidence, " ", !fact.in_kb && badge("new")],
    link("evidence", "fact", tripleOf(fact)),
  ]);
  const open = (text, form) => button(text, () => Promise.try(form, iri, label).catch((error) => notify(problem(error))));
  const picture = html("div", { class: "card" }, neighbourhood(iri, label, facts));
  return [
    html("h1", {}, label),
    soft(iri, ` · ${count(facts[0].total, "fact")}`),
    row(open("Merge with…", merge), open("Split…", split), open("Add an alias…", alias)),
    html("div", { class: "columns" }, table(["relation", "entity", "confidence", ""], rows), picture),
    pager("entity", parameters, facts),
  ];
}

function neighbourhood(iri, label, facts) {
  const side = (fact) => (fact.subject === iri ? "object" : "subject");
  const groups = [...Map.groupBy(facts, (fact) => fact[side(fact)]).values()].slice(0, NEIGHBOURS_DRAWN);
  const short = (text) => ([...text].length > 22 ? `${[...text].slice(0, 21).join("")}…` : text);
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, orient: "auto" });
  arrow.append(svg("path", { d: "M0 1L10 5L0 9z" }));
  const parts = groups.flatMap((own, number) => {
    const [fact] = own, angle = (2 * Math.PI * number) / groups.length - 0.9;
    const at = (share) => [200 * share * Math.cos(angle), 160 * share * Math.sin(angle)];
    const [x, y] = at(1), [[x1, y1], [x2, y2]] = side(fact) === "object" ? [at(0.1), at(0.93)] : [at(0.93), at(0.1)];
    const name = fact[`${side(fact)}_label`], isDate = side(fact) === "object" && fact.object_kind === "date";
    const edges = own.slice(0, 3).map((one, line) => {
      const text = svg("text", { class: "edge", x: at(0.6)[0], y: at(0.6)[1] + 13 * line }, short(one.predicate_label));
      return svg("a", { href: route("fact", tripleOf(one)) }, text);
    });
    const node = svg("a", isDate ? {} : { href: route("entity", { iri: fact[side(fact)] }) }, svg("title", {}, name));
    node.append(svg("circle", { cx: x, cy: y, r: 9 }), svg("text", { x, y: y + (y < 0 ? -15 : 25) }, short(name)));
    return [svg("line", { x1, y1, x2, y2, "marker-end": "url(#arrow)" }), ...edges, node];
  });
  const centre = [svg("circle", { class: "centre", r: 13 }), svg("text", { y: 31, "font-weight": 700 }, short(label))];
  return svg("svg", { viewBox: "-295 -200 590 400", "aria-label": `The neighbours of ${label}` }, arrow, parts, centre);
}
