// What curators have decided, each with its undo, and what they might decide next.

import { badge, button, count, factCells, html, link, pager, problem, put, soft, table, time } from "./dom.js";
import { act, mend, undoMend } from "./mending.js";
import { api, judge } from "./server.js";

export async function verdicts(parameters, signal) {
  const [found, precisions] = await Promise.all([api("verdicts", parameters, signal), api("precisions", {}, signal)]);
  if (!found.length) return [html("h1", {}, "Verdicts"), soft("There are none. Give some in ", link("Review", "review"), ".")];
  const estimates = precisions.filter((one) => one.judged).map((one) => [
    link(one.label, "facts", { predicate: one.predicate }),
    count(one.published),
    `${count(one.accepted)} of ${count(one.judged)}`,
    one.precision,
    `${one.low} to ${one.high}`,
  ]);
  const rows = found.map((one) => [
    time(one.reviewed_at),
    badge(`${one.verdict}ed`),
    ...(one.fact ? factCells(one.fact) : [one.subject, one.predicate, one.object]),
    one.mend ? link("by a mend", "mends") : button("Undo", act(() => judge(one, null))),
  ]);
  return [
    html("h1", {}, "Verdicts"),
    estimates.length > 0 && [
      html("h2", {}, "Precision"),
      soft("Of the judged facts that would be published without a verdict. The queue favours doubtful ones, so the graph's own is likely higher."),
      table(["relation", "published", "accepted", "precision", "95% interval"], estimates),
    ],
    html("h2", {}, count(found[0].total, "verdict")),
    table(["when", "verdict", "subject", "relation", "object", ""], rows),
    pager("verdicts", parameters, found),
  ];
}

export async function mends(_, signal) {
  const made = await api("mends", {}, signal), suggestions = html("div", {}, soft("Looking…"));
  const moved = new Set(made.flatMap((one) => one.links.flatMap(({ entity, target }) => [`${entity} ${target}`, `${target} ${entity}`])));
  const named = (label, iri, facts) => [link(label, "entity", { iri }), html("span", { class: "soft" }, ` ${count(facts, "fact")}`)];
  function suggest(duplicates) {
    const suggested = duplicates.filter(({ entity, into }) => !moved.has(`${entity} ${into}`)).map((one) => [
      named(one.label, one.entity, one.facts),
      named(one.into_label, one.into, one.into_facts),
      count(one.shared_facts),
      button("Merge", act(() => mend("merge", { entity: one.entity, into: one.into }))),
    ]);
    return suggested.length ? table(["entity", "may be", "shared facts", ""], suggested) : soft("None is found.");
  }
  api("duplicates", { count: 50 }, signal).then(suggest, problem).then((found) => put(suggestions, found));
  const rows = made.map((one) => [time(one.made_at), one.kind, one.summary, button("Undo", act(() => undoMend(one.id)))]);
  return [
    html("h1", {}, "Mends"),
    rows.length ? table(["when", "kind", "mend", ""], rows) : soft("There are none. Mend an entity, a fact or a document from its own page."),
    html("h2", {}, "Likely duplicates"),
    suggestions,
  ];
}
