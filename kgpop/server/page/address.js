// The address owns what a page shows, and its entry in the history owns how far it was scrolled.

export function route(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return `#${view}?${new URLSearchParams(given)}`;
}

export function address() {
  const [name, query] = location.hash.slice(1).split("?");
  return [name, Object.fromEntries(new URLSearchParams(query))];
}

export const remember = (view, parameters) => history.replaceState(history.state, "", route(view, parameters));

export const rememberScroll = () => history.replaceState({ top: scrollY }, "");

// Show the address anew, where it stands.
export const refresh = () => dispatchEvent(new Event("refresh"));
