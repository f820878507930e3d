// A whole document with its mentions and facts. Here a curator links mentions, and adds the facts that were missed.

import { badge, button, factCells, html, link, problem, put, row, soft, table } from "./dom.js";
import { marked } from "./fact.js";
import { add, notify, relink } from "./mending.js";
import { api } from "./server.js";

const ANAPHORS = ["pronoun", "nominal"];
let chosen = {}; // the spans that are marked in the document `id`: the `current` one, a `subject` and an `object`

export async function documentView(parameters, signal) {
  const found = await api("document", { id: parameters.id }, signal), tools = html("div", { class: "card tools" });
  if (chosen.id !== found.id) chosen = { id: found.id };
  const isCited = (fact) => ["subject", "predicate", "object"].every((name) => fact[name] === parameters[name]);
  const cited = found.facts.find(isCited)?.places ?? [];
  const focus = cited.find((place) => place.start === Number(parameters.at)) ?? cited[0];

  function choose(change) {
    Object.assign(chosen, change);
    const { current, subject, object } = chosen, role = (name, span) => span && html("p", {}, `${name}: `, html("mark", { class: name.toLowerCase() }, span.words));
    const clear = () => choose({ current: null, subject: null, object: null });
    const isEntity = current?.entity && current.kind !== "date";
    tools.classList.toggle("active", Boolean(current || subject || object));
    put(tools,
      current ? [
        html("p", {}, html("b", {}, current.words), isEntity && [" stands for ", link(current.label, "entity", { iri: current.entity }), " ", !current.in_kb && badge("new")]),
        row(
          current.kind !== "date" && button("Link to…", () => relink(found.id, current)),
          button("Mark as subject", () => choose({ subject: current, current: null })),
          button("Mark as object", () => choose({ object: current, current: null })),
        ),
      ] : soft("Click a mention or select some words, to link them or to add a fact."),
      role("Subject", subject),
      role("Object", object),
      (subject || object) && row(
        button("Add a fact…", () => add(found.id, subject, object, clear).catch((error) => notify(problem(error))), { class: "primary", disabled: !(subject && object) }),
        button("Clear", clear),
      ),
    );
  }

  function part(tag, text, field) {
    const letters = [...text], own = (span) => span.field === field;
    const sentences = [focus, ...found.facts.filter((fact) => fact.status === "published").flatMap((fact) => fact.places)].filter((place) => place && own(place));
    const mentions = found.mentions.filter(own);
    function mention(one, words) {
      const role = focus && own(focus) && ["subject", "object"].find((side) => focus[`${side}_span`][0] === one.start);
      const pick = () => choose({ current: { ...one, words } });
      return html("mark", {
        class: `mention ${role || ""}`,
        role: "button",
        tabindex: 0,
        title: one.label,
        "data-stands-for": ANAPHORS.includes(one.form) && one.label,
        onclick: () => getSelection().isCollapsed && pick(),
        onkeydown: (event) => event.key === "Enter" && pick(),
      }, words);
    }
    const stating = (place) => ({ ...place, node: html("span", { class: `stating ${place === focus ? "focus" : ""}` }, marked(letters, place.start, place.end, mentions, mention)) });
    const ranges = [...sentences.map(stating), ...mentions];
    const element = html(tag, { class: field ? "" : "text" }, marked(letters, 0, letters.length, ranges, (range, words) => range.node ?? mention(range, words)));
    document.addEventListener("selectionchange", () => {
      const span = selectedSpan(element);
      const there = span && mentions.find((one) => one.start === span.start && one.end === span.end);
      if (span) choose({ current: { ...there, ...span, field } });
    }, { signal });
    return element;
  }

  const source = found.url && (/^https?:/i.test(found.url) ? html("a", { href: found.url, target: "_blank", rel: "noreferrer" }, found.url) : found.url);
  const rows = found.facts.map((fact) => [...factCells(fact), [fact.confidence, " ", fact.status !== "published" && badge(fact.status)]]);
  choose({});
  return [
    found.title ? part("h1", found.title, "title") : html("h1", {}, found.id),
    soft(found.id, found.date && ` · ${found.date}`, source && [" · ", source]),
    html("div", { class: "columns" },
      html("div", { class: "card" }, part("div", found.text, null)),
      html("div", { class: "side" }, tools, rows.length ? table(["subject", "relation", "object", "confidence"], rows) : soft("No fact cites it.")),
    ),
  ];
}

// The words that are selected within an element, with their offsets in its text.
function selectedSpan(element) {
  const selection = getSelection();
  if (selection.isCollapsed || !element.contains(selection.getRangeAt(0).commonAncestorContainer)) return null;
  const range = selection.getRangeAt(0), before = new Range(), text = range.toString(), words = text.trim();
  before.setStart(element, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = [...before.toString()].length + text.indexOf(words);
  return words ? { start, end: start + [...words].length, words } : null;
}
