// What each run added and retracted.

import { api, confidence, count, entityLink, html, pager, route, soft, table, tripleOf } from "./dom.js";

const PAGE = 200;
const change = (kind, number) => (number ? html("span", { class: kind }, (kind === "added" ? "+" : "−") + count(number)) : "");

export async function runs() {
  const rows = (await api("runs")).map(({ id, command, started, state, report }) => [
    html("a", { href: route("run", { run: id }) }, new Date(started).toLocaleString()),
    command,
    html("span", { class: state }, report.error ?? state),
    change("added", report.facts?.added),
    change("retracted", report.facts?.retracted),
    report.facts ? count(report.facts.published) : "",
  ]);
  return [html("h1", {}, "Runs"), table(["started", "command", "state", "added", "retracted", "facts"], rows)];
}

export async function run(parameters) {
  const { relations, facts } = await api("changes", parameters);
  const changed = relations.filter((relation) => relation.added || relation.retracted);
  const title = html("h1", {}, `Run ${parameters.run}`);
  if (!changed.length) return [title, soft("It added and retracted no fact by reading or review.")];
  const counts = changed.map((one) => [one.label, change("added", one.added), change("retracted", one.retracted)]);
  const rows = facts.map((fact) => [
    html("span", { class: fact.change }, fact.change),
    entityLink(fact, "subject"),
    html("a", { href: route("fact", tripleOf(fact)) }, fact.predicate_label),
    entityLink(fact, "object"),
    confidence(fact),
  ]);
  return [
    title,
    table(["relation", "added", "retracted"], counts),
    rows.length ? table(["", "subject", "relation", "object", "confidence"], rows) : soft("No more of its facts are kept."),
    pager("run", parameters, facts.length, facts.length === PAGE),
  ];
}
