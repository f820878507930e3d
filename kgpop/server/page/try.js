// The facts of a text that is typed in. Nothing is stored.

import { badge, html, problem, put, row, soft } from "./dom.js";
import { sentence } from "./fact.js";
import { latest, post } from "./server.js";

let draft = "";

export async function tryText(_, leaving) {
  const results = html("div", { id: "results" }), next = latest(leaving);
  const box = html("textarea", { rows: 6, "aria-label": "Text", autofocus: true, required: true, oninput: () => (draft = box.value) }, draft);
  const card = (fact) => html("div", { class: "card" },
    html("p", {}, html("b", {}, fact.subject_label), ` ${fact.predicate_label} `, html("b", {}, fact.object_label), ` ${fact.confidence} `, badge(fact.status)),
    sentence(fact.evidence[0]),
  );
  async function onsubmit(event) {
    event.preventDefault();
    const signal = next();
    put(results, soft("Reading… The first text also loads the models."));
    try {
      const found = (await post("extract", { text: box.value }, signal)).toSorted((a, b) => b.confidence - a.confidence);
      put(results, found.length ? found.map(card) : soft("It finds no fact."));
    } catch (error) {
      if (!signal.aborted) put(results, problem(error));
    }
  }
  const submit = row(html("button", { class: "primary" }, "Find facts"), html("span", { class: "soft" }, "Nothing is stored."));
  return [html("h1", {}, "Try a text"), html("form", { onsubmit }, box, submit), results];
}
