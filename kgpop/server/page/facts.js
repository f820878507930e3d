// A fact with its evidence, on its own or in the review queue.

import { api, confidence, entityLink, html, request, soft, tripleOf } from "./dom.js";

export async function fact(triple, signal) {
  const found = await api("fact", triple);
  const actions = { a: ["Accept", "accept"], r: ["Reject", "reject"], ...(found.verdict && { u: ["Undo the verdict", null] }) };
  return describe(found, controls(actions, signal, (verdict) => send(found, verdict)));
}

export async function review(_, signal) {
  const place = html("div"), seen = new Set(), done = [];
  let queue = [], current;
  async function next() {
    if (!queue.length) queue = (await api("queue")).filter((triple) => !seen.has(JSON.stringify(triple)));
    current = queue.shift();
    seen.add(JSON.stringify(current));
    place.replaceChildren(...(current ? describe(await api("fact", current), bar) : [soft("Nothing is left to review.")]));
  }
  async function act(choice) {
    if (choice === "undo") {
      if (!done.length) return;
      await send(done.at(-1), null);
      queue.unshift(...[done.pop(), current].filter(Boolean));
    } else if (current && choice !== "skip") {
      await send(current, choice);
      done.push(current);
    }
    await next();
  }
  const actions = { a: ["Accept", "accept"], r: ["Reject", "reject"], s: ["Skip", "skip"], u: ["Undo the last", "undo"] };
  const bar = controls(actions, signal, act);
  await next();
  return [soft("Conflicts with the KB, and the triples nearest the threshold. Does the evidence state it?"), place];
}

async function send(triple, verdict) {
  const body = JSON.stringify({ ...tripleOf(triple), verdict });
  await request("api/review", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  dispatchEvent(new Event("verdict"));
}

// Buttons with a key each. A key is ignored until the last one's work is done, so it never judges an unseen triple.
function controls(actions, signal, act) {
  const problem = html("span", { class: "error" });
  let isBusy = false;
  async function choose(choice) {
    if (isBusy) return;
    isBusy = true;
    problem.textContent = await act(choice).then(() => "", (error) => error.message);
    isBusy = false;
  }
  function pressed(event) {
    const action = actions[event.key.toLowerCase()];
    if (action && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) choose(action[1]);
  }
  addEventListener("keydown", pressed, { signal });
  const buttons = Object.entries(actions).map(([key, [text, choice]]) =>
    html("button", { class: choice ?? "", onclick: () => choose(choice) }, text, html("kbd", {}, key.toUpperCase())),
  );
  return html("div", { class: "row" }, buttons, problem);
}

function describe(found, bar) {
  const relation = html("span", { class: "relation" }, ` ${found.predicate_label} `);
  const mark = (kind) => html("mark", { class: kind }, kind);
  return [
    html("h1", {}, entityLink(found, "subject"), relation, entityLink(found, "object")),
    html("p", {}, html("span", { class: `badge ${found.status}` }, found.status), ` Confidence ${confidence(found)}. `,
      found.reason, found.in_kb && " The seed KB has this fact."),
    bar,
    html("h2", {}, "Evidence"),
    ...found.evidence.map((cited) => html("div", { class: "card" }, sentence(cited), source(cited))),
    soft(mark("subject"), " ", mark("object"), " ", mark("keyword")),
  ];
}

function source(cited) {
  const parts = [cited.document, cited.field, cited.page && `page ${cited.page}`, `characters ${cited.start} to ${cited.end}`];
  return html("span", { class: "soft" }, parts.filter(Boolean).join(" · "));
}

// Offsets count code points, as spreading a string does.
function sentence(cited) {
  const letters = [...cited.text], parts = [];
  const spans = [[cited.subject_span, "subject"], [cited.object_span, "object"], ...cited.keywords.map((span) => [span, "keyword"])];
  let at = 0;
  for (const [span, kind] of spans.sort((a, b) => a[0][0] - b[0][0])) {
    const [start, end] = span.map((offset) => offset - cited.start);
    if (start < at) continue;
    parts.push(letters.slice(at, start).join(""), html("mark", { class: kind }, letters.slice(start, end).join("")));
    at = end;
  }
  return html("blockquote", {}, parts, letters.slice(at).join(""));
}
