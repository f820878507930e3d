// Requests to the server. A refusal becomes an Error with the server's own message.

export const url = (path, parameters) =>
  new URL(parameters ? `${path}?${new URLSearchParams(parameters)}` : path, location.origin + location.pathname);

export async function request(target, options) {
  const response = await fetch(target, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const api = async (name, parameters = {}, signal) => (await request(url(`api/${name}`, parameters), { signal })).json();

export async function post(name, body, signal) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  const answer = await (await request(url(`api/${name}`), options)).json();
  dispatchEvent(new Event("posted"));
  return answer;
}

// The server refuses a verdict if the triple has another than the one that was shown.
export const judge = ({ subject, predicate, object, reviewed_at }, verdict, asked = false) =>
  post("review", { subject, predicate, object, verdict, asked, was: reviewed_at ?? "" });

// Each call of the result ends the one before it, so that only the latest work is shown.
export function latest(leaving) {
  let own = new AbortController();
  return () => {
    own.abort();
    own = new AbortController();
    return AbortSignal.any([own.signal, ...(leaving ? [leaving] : [])]);
  };
}
