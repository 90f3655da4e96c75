// Calls to the server, and telling the person when one fails.

const token = new URLSearchParams(location.search).get("token") ?? "";
let fading;

export function tell(text) {
  byId("message").textContent = text;
  byId("message").hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("message").hidden = true), 2500 + 40 * text.length);
}

export async function request(path, body) {
  const options = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { ...options, headers: { "x-token": token } }).catch(() => {
    throw new Error("The server does not answer. Every edit so far is saved; start it again to go on.");
  });
  if (response.ok) return response;
  const { error = "The server failed. Its terminal says why." } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { refused: response.status === 400 });
}

export async function call(path, body) {
  return (await request(path, body)).json();
}

export async function* lines(path, body) {
  const reader = (await request(path, body)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  tell(event.reason.message);
});
