import type { ApiError, Transport } from "../api/transport";
import type { Entry, Shapes } from "../api/types";
import { Signal, Value } from "./value";

/** What has changed: one task, by its id; the queue as a whole; or possibly anything. */
export const QUEUE = "queue";
export const ANYTHING = "anything";

export type Connection = "connecting" | "live" | ApiError;

/** The one stream, and who listens to it. */
export class Live {
  readonly connection = new Value<Connection>("connecting");
  readonly changes = new Signal<string>();
  readonly entries = new Signal<Entry>();
  /** What each agent has written so far of its next entry, by task. */
  readonly writing = new Value<Record<string, string>>({});
  disconnect = () => {};

  constructor(private readonly transport: Transport) {}

  connect(): void {
    this.disconnect();
    this.disconnect = this.transport.stream({
      open: () => {
        this.connection.set("live");
        this.writing.set({});
        this.changes.send(ANYTHING);
      },
      message: (name, data) => {
        if (name === "entry") this.entries.send((data as Shapes["Said"]).entry);
        else if (name === "change") this.changes.send((data as Shapes["Change"]).event.task_id ?? QUEUE);
        else if (name === "partial") this.#write(data as Shapes["PartialReply"]);
        else this.changes.send(name === "status" ? QUEUE : ANYTHING);
      },
      lost: (error) => this.connection.set(error),
    });
  }

  refresh(): void {
    if (this.connection.current !== "live") this.connect();
    this.changes.send(ANYTHING);
  }

  #write({ task_id, text }: Shapes["PartialReply"]): void {
    const { [task_id]: _, ...others } = this.writing.current;
    this.writing.set(text ? { ...others, [task_id]: text } : others);
  }
}
