// The query editor.

import { remember } from "./address.js";
import { button, count, html, problem, put, row, soft, table } from "./dom.js";
import { latest, request, url } from "./server.js";

const ROWS_SHOWN = 1000;
const EXAMPLES = {
  "New facts with their best sentence": `SELECT ?subject ?relation ?object ?confidence ?sentence WHERE {
  ?fact kgp:inSeedKb false ; kgp:confidence ?confidence ;
        rdf:subject/rdfs:label ?subject ; rdf:predicate/rdfs:label ?relation ; rdf:object ?value ;
        kgp:leadEvidence/oa:hasSelector/oa:exact ?sentence .
  OPTIONAL { ?value rdfs:label ?label }
  BIND(COALESCE(?label, ?value) AS ?object)
} LIMIT 50`,
  "Facts for each relation": `SELECT ?relation (COUNT(*) AS ?facts) WHERE {
  ?fact rdf:predicate/rdfs:label ?relation
} GROUP BY ?relation ORDER BY DESC(?facts)`,
  "The documents that gave the most facts": `SELECT ?document (COUNT(DISTINCT ?fact) AS ?facts) WHERE {
  ?fact prov:wasDerivedFrom/oa:hasSource/dcterms:identifier ?document
} GROUP BY ?document ORDER BY DESC(?facts)`,
  "Reviewers' verdicts": `SELECT ?time ?verdict ?subject ?predicate ?object WHERE {
  ?review kgp:verdict ?verdict ; prov:generatedAtTime ?time ;
          kgp:reviewedSubject ?subject ; kgp:reviewedPredicate ?predicate ; kgp:reviewedObject ?object
} ORDER BY DESC(?time)`,
};
const TERMS = `kgp:confidence kgp:inSeedKb kgp:leadEvidence kgp:verdict kgp:page rdf:subject rdf:predicate rdf:object
  rdfs:label prov:wasDerivedFrom prov:wasGeneratedBy prov:endedAtTime oa:hasSelector oa:hasSource oa:exact oa:start oa:end
  dcterms:identifier dcterms:title dcterms:date dcterms:source`.split(/\s+/);
const LIMIT = /\bLIMIT\s+(\d+)(\s+OFFSET\s+\d+)?\s*$/i;
const completer = {
  identifierRegexps: [/[\w:?$]/], // so that a variable is one word, which no term starts with
  getCompletions: (_editor, _session, _place, typed, give) =>
    give(null, TERMS.filter((term) => term.startsWith(typed) && term !== typed && typed.includes(":")).map((value) => ({ value }))),
};

export async function sparql({ query = Object.values(EXAMPLES)[0] }, leaving) {
  const box = html("div", { id: "editor" }), results = html("div", { id: "results" }), failure = html("div"), next = latest(leaving);
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const editor = ace.edit(box, {
    value: query,
    mode: "ace/mode/sparql",
    theme: `ace/theme/tomorrow${isDark ? "_night" : ""}`,
    fontSize: 15,
    wrap: true,
    showPrintMargin: false,
    useWorker: false,
    behavioursEnabled: false,
    enableLiveAutocompletion: [completer],
  });
  editor.commands.removeCommands(["indent", "outdent"]); // Tab moves the focus on
  editor.on("change", () => remember("sparql", { query: editor.getValue() }));
  leaving.addEventListener("abort", () => editor.destroy());

  function ask(accept, signal) {
    const headers = { "Content-Type": "application/sparql-query", Accept: accept };
    editor.session.clearAnnotations();
    put(failure);
    return request(url("sparql"), { method: "POST", headers, body: editor.getValue(), signal });
  }
  function fail(error) {
    const [, line] = /at line (\d+), column/.exec(error.message) ?? [];
    if (line) editor.session.setAnnotations([{ row: line - 1, text: error.message, type: "error" }]);
    put(failure, problem(error));
  }
  async function run() {
    const signal = next(), limit = Number(LIMIT.exec(editor.getValue())?.[1]);
    put(results, soft("Running…"));
    try {
      const [header, ...rows] = await (await ask("application/vnd.kgpop.rows+json", signal)).json();
      const cut = rows.length > ROWS_SHOWN && ` The first ${count(ROWS_SHOWN)} are shown, and the CSV has them all.`;
      const limited = rows.length === limit && " That is the query's LIMIT, so there may be more.";
      put(results, soft(`${count(rows.length, "row")}.`, cut, limited), table(header, rows.slice(0, ROWS_SHOWN)));
    } catch (error) {
      if (signal.aborted) return;
      put(results);
      fail(error);
    }
  }
  async function download() {
    const file = new Blob(["\ufeff", await (await ask("text/csv")).blob()], { type: "text/csv" }); // the mark is for Excel
    html("a", { href: URL.createObjectURL(file), download: "result.csv" }).click();
    if (LIMIT.test(editor.getValue())) put(failure, soft("The file ends at the query's LIMIT. Take that out to get every row."));
  }
  editor.commands.addCommand({ name: "run", bindKey: { win: "Ctrl-Enter", mac: "Cmd-Enter" }, exec: run });

  const options = [html("option", { value: "", hidden: true }, "Examples"), Object.keys(EXAMPLES).map((name) => html("option", {}, name))];
  const examples = html("select", { "aria-label": "Examples", onchange: () => editor.setValue(EXAMPLES[examples.value], -1) }, options);
  const buttons = [button(["Run", html("kbd", {}, "Ctrl+Enter")], run), button("Download CSV", () => download().catch(fail))];
  return [box, row(buttons, examples), failure, results];
}
