// A table of the triples that pass some filters.

import { route } from "./address.js";
import { badge, count, factCells, field, html, pager, put, row, select, soft, table } from "./dom.js";
import { api, url } from "./server.js";

const STATUSES = ["published", "uncertain", "unconfirmed", "conflict", "outranked", "ill-typed", "rejected"];

export async function facts({ status = "published", ...given }, signal) {
  const parameters = { ...given, status }, asked = { ...given, status: status === "any" ? "" : status };
  const [found, relations] = await Promise.all([api("facts", asked, signal), api("relations", {}, signal)]);
  const input = (name, attributes) => html("input", { name, value: parameters[name], ...attributes });
  const share = { type: "number", min: 0, max: 1, step: "any" }, classes = html("datalist", { id: "classes" });
  async function listClasses() {
    if (!classes.children.length) put(classes, (await api("classes").catch(() => [])).map((value) => html("option", { value })));
  }
  function onsubmit(event) {
    event.preventDefault();
    location.hash = route("facts", Object.fromEntries(new FormData(event.target)));
  }
  const filters = html("form", { class: "row filters", onsubmit },
    field("Relation", select("predicate", [["", "any"], ...relations.map(({ iri, label }) => [iri, label])], parameters.predicate)),
    field("Status", select("status", [...STATUSES, "any"].map((name) => [name, name]), status)),
    field("Confidence from", input("lowest", share)),
    field("Confidence to", input("highest", share)),
    field("Class", input("type", { type: "text", list: "classes", size: 12, onfocus: listClasses })),
    field("Documents since", input("since", { type: "date" })),
    field("Documents until", input("until", { type: "date" })),
    html("button", { class: "primary" }, "Filter"),
    classes,
  );
  if (!found.length) return [filters, soft("No triple passes these filters."), pager("facts", parameters, found)];
  const rows = found.map((fact) => [...factCells(fact), fact.confidence, [badge(fact.status), " ", !fact.in_kb && badge("new")]]);
  return [
    filters,
    row(html("b", {}, count(found[0].total, "triple")), html("a", { href: url("api/facts.csv", asked), download: "facts.csv" }, "Download them all as CSV")),
    table(["subject", "relation", "object", "confidence", "status"], rows),
    pager("facts", parameters, found),
  ];
}
