import type { ApiError, Transport } from "../api/transport";
import type { Entry, Shapes } from "../api/types";
import { Signal, Value } from "./value";

/** What has changed: one task, by its id; the queue as a whole; or possibly anything. */
export const QUEUE = "queue";
export const ANYTHING = "anything";

// A new reading, or a runner going down, makes no event.
const POLL_MS = 30_000;

export type Connection = "connecting" | "live" | ApiError;

/** The one stream, and who listens to it. */
export class Live {
  readonly connection = new Value<Connection>("connecting");
  readonly changes = new Signal<string>();
  readonly entries = new Signal<Entry>();
  disconnect = () => {};

  constructor(private readonly transport: Transport) {}

  connect(): void {
    this.disconnect();
    const poll = setInterval(() => {
      if (this.connection.current === "live" && !document.hidden) this.changes.send(QUEUE);
    }, POLL_MS);
    const stop = this.transport.stream({
      open: () => {
        this.connection.set("live");
        this.changes.send(ANYTHING);
      },
      message: (name, data) => {
        if (name === "entry") this.entries.send((data as Shapes["Said"]).entry);
        else if (name === "change") this.changes.send((data as Shapes["Change"]).event.task_id ?? QUEUE);
        else this.changes.send(ANYTHING);
      },
      lost: (error) => this.connection.set(error),
    });
    this.disconnect = () => {
      clearInterval(poll);
      stop();
    };
  }

  refresh(): void {
    if (this.connection.current !== "live") this.connect();
    this.changes.send(ANYTHING);
  }
}
