// The forms in which a curator mends the graph.

import { refresh } from "./address.js";
import { button, count, field, html, problem, put, row, select, soft, tripleOf } from "./dom.js";
import { api, latest, post } from "./server.js";

export function notify(...children) {
  const notice = document.getElementById("notice");
  put(notice, html("div", {}, children), button("Close", () => put(notice)));
}

// Do something from a button. Whether it works or not, the page then shows what is so now.
export const act = (work) => () => work().catch((error) => notify(problem(error))).finally(refresh);

export async function mend(action, parameters) {
  const { id } = await post("mend", { action, arguments: parameters });
  const undo = () => undoMend(id).then(() => notify("The mend is undone."));
  notify("Mended. The graph will show it in a moment. ", button("Undo", act(undo)));
}

export const undoMend = (id) => post("mend", { action: "undo", arguments: { mend: id } });

// `submit` gets the form's data. The dialog stays open, with the reason, if it fails.
function ask(title, controls, submit) {
  const failure = html("div"), confirm = html("button", { class: "primary" }, title);
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(new FormData(event.target));
      dialog.close();
      refresh();
    } catch (error) {
      put(failure, problem(error));
    }
    confirm.disabled = false;
  }
  const form = html("form", { onsubmit }, html("h2", {}, title), controls, failure, row(confirm, button("Cancel", () => dialog.close())));
  const dialog = html("dialog", { onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

// Gives the form an `entity`: the IRI of a suggestion that was picked, or else what was typed.
function entityPicker(name, { required, except }) {
  const value = html("input", { type: "hidden", name: "entity" }), suggestions = html("div", { class: "suggestions" });
  const next = latest();
  function pick(one) {
    [box.value, value.value] = [one.label, one.iri];
    next();
    put(suggestions, soft(one.iri));
  }
  async function oninput() {
    value.value = box.value;
    const signal = next(), found = await api("search", { text: box.value, count: 6 }, signal).catch(() => []);
    const option = (one) => button([one.label, " ", html("span", { class: "soft" }, one.description || one.kind, ` · ${count(one.facts, "fact")}`)], () => pick(one));
    if (!signal.aborted) put(suggestions, found.filter((one) => one.iri !== except).map(option));
  }
  const box = html("input", { oninput, required, autocomplete: "off", placeholder: required ? "A name or an IRI" : "A name or an IRI; empty for a new entity" });
  return [field(name, box), value, suggestions];
}

const check = (name, value, ...text) => html("label", { class: "check" }, html("input", { type: "checkbox", name, value }), html("span", {}, text));

async function relationField(chosen) {
  return field("Relation", select("relation", (await api("relations")).map(({ iri, label }) => [iri, label]), chosen));
}

export function merge(iri, label) {
  const picker = entityPicker(`${label} is the same as`, { required: true, except: iri });
  ask("Merge", picker, (data) => mend("merge", { entity: iri, into: data.get("entity") }));
}

export function alias(iri, label) {
  const box = field(`${label} is also called`, html("input", { name: "name", required: true }));
  ask("Add the alias", box, (data) => mend("alias", { entity: iri, name: data.get("name") }));
}

export async function split(iri, label) {
  const sources = (await api("sources", { iri })).map(({ id, text }) => check("document", id, html("b", {}, id), " ", text));
  const controls = [soft(`Which documents mean another ${label}?`), html("div", { class: "choices" }, sources), entityPicker("They mean", { except: iri })];
  ask("Split", controls, (data) => mend("split", { entity: iri, documents: data.getAll("document"), into: data.get("entity") || null }));
}

export async function correct(fact) {
  const controls = [await relationField(fact.predicate), check("reverse", "yes", `Swap ${fact.subject_label} and ${fact.object_label}`)];
  ask("Correct", controls, (data) => mend("correct", { ...tripleOf(fact), relation: data.get("relation"), reverse: data.has("reverse") }));
}

// A span has `start`, `end`, `field` and `words`, and the `entity` and `label` of a mention that stands there.
export function relink(id, span) {
  const everywhere = span.entity && check("all", "yes", `Also each other mention of ${span.label} in this document`);
  ask("Link", [entityPicker(`“${span.words}” stands for`, { except: span.entity }), everywhere], (data) => {
    const entity = data.get("entity") || null;
    if (data.has("all")) return mend("split", { entity: span.entity, documents: [id], into: entity });
    return mend("link", { document: id, mention: [span.start, span.end], entity, field: span.field });
  });
}

export async function add(id, subject, object, done) {
  const controls = [html("p", {}, html("mark", { class: "subject" }, subject.words)), await relationField(), html("p", {}, html("mark", { class: "object" }, object.words))];
  ask("Add the fact", controls, async (data) => {
    if (subject.field !== object.field) throw new Error("The subject and the object have to stand in one sentence.");
    const spans = { subject: [subject.start, subject.end], object: [object.start, object.end] };
    await mend("add", { document: id, ...spans, predicate: data.get("relation"), field: subject.field });
    done();
  });
}
