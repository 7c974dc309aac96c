// Requests, and building elements. Users' text only ever enters the page as text nodes.
import { named, say } from "./words.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export async function request(path, { json, ...options } = {}) {
  const key = sessionStorage.getItem("key");
  const headers = key ? { "X-API-Key": key } : {};
  if (json) {
    headers["Content-Type"] = "application/json";
    options = { method: "POST", body: JSON.stringify(json) };
  }
  const reply = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error(say("unreachable"));
  });
  if (reply.ok) return reply;
  if (reply.status === 401) byId("key-form").hidden = false;
  throw Object.assign(new Error((await reply.json()).error.message), { status: reply.status });
}

export const ask = async (path, options) => (await request(path, options)).json();

// Wraps a handler so that its failure is shown.
export const reported = (handler) => async (event) => {
  byId("problem").textContent = "";
  try {
    await handler(event);
  } catch (error) {
    byId("problem").textContent = error.message;
  }
};

// Wraps a request so that only the newest call's answer is shown.
export function latest(fetchAnswer, show) {
  let calls = 0;
  return async () => {
    const call = ++calls;
    const answer = await fetchAnswer();
    if (call === calls) show(answer);
  };
}

export function labelTag(label) {
  const tag = element("span", { className: "label" }, named(label));
  tag.dataset.label = label;
  return tag;
}

export function markedText(text, spans) {
  const characters = Array.from(text); // Offsets count code points.
  const part = (start, end) => characters.slice(start, end).join("");
  const count = (letters) => text.replace(/(https?:|@)\S+/g, "").match(letters)?.length ?? 0;
  const node = element("p", { className: "text", dir: count(/[\u0590-\u08ff]/g) > count(/[a-z]/gi) ? "rtl" : "ltr" });
  let done = 0;
  for (const { start, end } of spans) {
    node.append(part(done, start), element("mark", {}, part(start, end)));
    done = end;
  }
  node.append(part(done));
  return node;
}
