// A fact with its evidence.

import { badge, button, entityLink, html, link, row, soft, time, tripleOf } from "./dom.js";
import { act, correct } from "./mending.js";
import { api, judge } from "./server.js";

export async function fact(triple, signal) {
  const found = await api("fact", triple, signal);
  const verdict = (text, choice) => button(text, act(() => judge(found, choice)), { class: choice ?? "" });
  const bar = row(
    found.verdict !== "accept" && verdict("Accept", "accept"),
    found.verdict !== "reject" && verdict("Reject", "reject"),
    found.verdict && verdict("Undo the verdict", null),
    button("Change the relation or direction", act(() => correct(found))),
  );
  return describe(found, found.evidence.length > 0 && bar);
}

export function describe(found, bar) {
  const relation = html("span", { class: "relation" }, ` ${found.predicate_label} `), gone = found.retraction;
  const mark = (kind) => html("mark", { class: kind }, kind);
  const cite = (cited) => html("div", { class: "card" }, sentence(cited), source(found, cited));
  return [
    html("h1", {}, entityLink(found, "subject"), relation, entityLink(found, "object")),
    html("p", {}, badge(found.status), found.reason && ` Confidence ${found.confidence}. ${found.reason}`, found.in_kb && " The seed KB has this fact."),
    gone && html("p", {}, "It left the graph on ", link(time(gone.at), "run", { id: gone.run }), `, because ${gone.why}.`),
    bar,
    found.evidence.length > 0 && [html("h2", {}, "Evidence"), found.evidence.map(cite), soft(mark("subject"), " ", mark("object"), " ", mark("keyword"))],
  ];
}

function source(found, cited) {
  const place = [cited.field, cited.page && `page ${cited.page}`, `characters ${cited.start} to ${cited.end}`];
  const whole = link(cited.document, "document", { id: cited.document, ...tripleOf(found), at: cited.start });
  return html("span", { class: "soft" }, whole, ` · ${place.filter(Boolean).join(" · ")}`);
}

// The text from `start` to `end`, with each of the `ranges` that lies within it as what `wrap` makes of it.
// Offsets count code points, as spreading a string does.
export function marked(letters, start, end, ranges, wrap) {
  const parts = [];
  let at = start;
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    if (range.start < at || range.end > end) continue;
    parts.push(letters.slice(at, range.start).join(""), wrap(range, letters.slice(range.start, range.end).join("")));
    at = range.end;
  }
  return [parts, letters.slice(at, end).join("")];
}

export function sentence(cited) {
  const spans = [[cited.subject_span, "subject"], [cited.object_span, "object"], ...(cited.keywords ?? []).map((span) => [span, "keyword"])];
  const ranges = spans.map(([[start, end], kind]) => ({ start: start - cited.start, end: end - cited.start, kind }));
  const letters = [...cited.text];
  return html("blockquote", {}, marked(letters, 0, letters.length, ranges, ({ kind }, words) => html("mark", { class: kind }, words)));
}
