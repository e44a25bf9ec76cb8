import type { ApiError, Transport } from "../api/transport";
import { paced } from "./paced";
import { Value } from "./value";

export interface Loaded<T> {
  data?: T;
  error?: Error;
}

/** The reply at one address, shared by all who show it. That is why two counters cannot disagree. */
class Resource extends Value<Loaded<unknown>> {
  users = 0;

  constructor(private readonly read: () => Promise<unknown>) {
    super({});
  }

  readonly load = paced(async () => {
    if (!this.users) return;
    try {
      this.set({ data: await this.read() });
    } catch (error) {
      // What was last read is still worth showing, unless the thing itself is gone.
      const gone = (error as ApiError).status === 404;
      this.set({ data: gone ? undefined : this.current.data, error: error as Error });
    }
  });
}

export class Resources {
  readonly #inUse = new Map<string, Resource>();

  constructor(private readonly transport: Transport) {}

  at(address: string): Resource {
    const resource = this.#inUse.get(address) ?? new Resource(() => this.transport.request("GET", address));
    this.#inUse.set(address, resource);
    return resource;
  }

  /** Keeps a resource until the returned function is called. */
  hold(address: string, resource: Resource): () => void {
    if (++resource.users === 1) resource.load();
    return () => {
      if (--resource.users === 0) this.#inUse.delete(address);
    };
  }
}
