// A code's content is a stranger's text: it only ever becomes a text node.

const PATIENCE_MS = 10000;

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

// Built from parts, since fetch refuses an address that carries a password.
export function address(path, query = {}) {
  const built = new URL(path, location.origin + location.pathname);
  built.search = new URLSearchParams(query);
  return built;
}

export class Refusal extends Error {}

export async function ask(path, query) {
  const options = { headers: { "X-Requested-With": "page" }, signal: AbortSignal.timeout(PATIENCE_MS) };
  const reply = await fetch(address(path, query), options);
  if (reply.status === 401) throw new Refusal("The token has changed. Reload, and give the new one as the password.");
  if (!reply.ok) throw new Refusal(await reply.text());
  return reply.json();
}

// Never two at once, and never while the page is hidden.
export async function repeat(task, pauseMs) {
  for (;;) {
    if (!document.hidden) await task();
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}

export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const gradeOfVerdict = (verdict) => ({ pass: "good", mismatch: "refused" })[verdict] ?? "bad";
