import { ApiError, type StreamListener, type Transport } from "./transport";

const RETRY_MS = [250, 500, 1000, 2000, 3000];
// The server speaks at least every 15 s, so a longer silence is a connection that died unannounced.
const SILENCE_MS = 45_000;

interface Options {
  /** What goes before `/api/`. Default: nothing, for the page's own server. */
  base?: string;
  headers?: Record<string, string>;
}

type Send = (path: string, init: RequestInit) => Promise<Response>;

export function httpTransport({ base = "", headers }: Options = {}): Transport {
  const send: Send = async (path, init) => {
    const request = { ...init, headers: { "Content-Type": "application/json", ...headers } };
    const response = await fetch(base + path, request).catch(() => Promise.reject(unreachable()));
    if (response.ok) return response;
    const problem = await response.json().catch(() => undefined);
    throw new ApiError(response.status, problem?.detail ?? `The server answered ${response.status}.`);
  };
  return {
    request: async (method, path, body) => (await send(path, { method, body: JSON.stringify(body) })).json(),
    stream: (listener) => whileVisible((signal) => follow(send, listener, signal)),
  };
}

function unreachable(): ApiError {
  return new ApiError(0, "Cannot reach the server. Is `sparetime serve` running?");
}

/** A browser allows six connections to one server, so tabs in the background must give theirs up. */
function whileVisible(work: (signal: AbortSignal) => void): () => void {
  let current = new AbortController();
  const restart = () => {
    current.abort();
    current = new AbortController();
    if (!document.hidden) work(current.signal);
  };
  document.addEventListener("visibilitychange", restart);
  restart();
  return () => {
    document.removeEventListener("visibilitychange", restart);
    current.abort();
  };
}

async function follow(send: Send, listener: StreamListener, stopped: AbortSignal): Promise<void> {
  for (let failures = 0; !stopped.aborted; failures++) {
    let error = unreachable();
    try {
      for await (const message of messages(send, stopped)) {
        failures = 0;
        if (message.type === "ready") listener.open();
        else listener.message(message.type, message);
      }
    } catch (thrown) {
      if (thrown instanceof ApiError) error = thrown;
    }
    if (stopped.aborted) return;
    listener.lost(error);
    if (error.status === 401) return;
    await new Promise((resume) => setTimeout(resume, RETRY_MS[failures] ?? RETRY_MS.at(-1)));
  }
}

/** Read through fetch, since EventSource can neither send a header nor say why it failed. */
async function* messages(send: Send, stopped: AbortSignal): AsyncGenerator<{ type: string }> {
  const silence = new AbortController();
  const { body } = await send("/api/stream?entries=all&present=true", {
    signal: AbortSignal.any([stopped, silence.signal]),
  });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; reader; ) {
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(timer));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length));
  }
}
