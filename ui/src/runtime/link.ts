import { failure } from "./failure";
import { Stream } from "./stream";

type Fields = Record<string, unknown>;

/** A document's way to the server. */
export class Link {
  readonly stream: Stream;
  private readonly base = `${location.origin}/_sparetime`;
  private writes: Promise<unknown> = Promise.resolve();

  constructor(private readonly key: string) {
    this.stream = new Stream(`${this.base.replace("http", "ws")}/stream?key=${key}`);
  }

  read<T>(call: string, fields: Fields = {}): Promise<T> {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(fields))
      for (const item of [value ?? []].flat()) query.append(name, String(item));
    return this.request(`${call}?${query}`, {});
  }

  /** Resolves once this document's watchers have seen the change. */
  write<T>(call: string, fields: Fields): Promise<T> {
    const written = (async () => {
      const reply = await this.request<T>(call, { method: "POST", body: JSON.stringify(fields) });
      await this.stream.caughtUp();
      return reply;
    })();
    this.writes = Promise.allSettled([this.writes, written]).then(() => undefined);
    return written;
  }

  /** Resolves when every write made so far is over, whether or not its caller waits for it. */
  quiet(): Promise<unknown> {
    return this.writes;
  }

  private async request<T>(path: string, init: RequestInit): Promise<T> {
    const headers = { Authorization: `Bearer ${this.key}`, "Content-Type": "application/json" };
    const response = await fetch(`${this.base}/${path}`, { ...init, headers }).catch(() => {
      throw failure(0, "Cannot reach Sparetime. Is `sparetime serve` running?");
    });
    if (response.ok) return response.json();
    const problem = await response.json().catch(() => undefined);
    // Pages know bad input as 400.
    const status = response.status === 422 ? 400 : response.status;
    throw failure(status, problem?.detail ?? `The server answered ${status}.`);
  }
}
