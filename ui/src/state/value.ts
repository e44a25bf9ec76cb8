import { useLayoutEffect, useState } from "preact/hooks";

/** Tells its listeners of something, and remembers nothing. */
export class Signal<T> {
  readonly #listeners = new Set<(value: T) => void>();

  listen(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  send(value: T): void {
    for (const listener of [...this.#listeners]) listener(value);
  }
}

/** State that lives outside the components, because the handle of `mount` changes it too. */
export class Value<T> extends Signal<T> {
  constructor(public current: T) {
    super();
  }

  set(value: T): void {
    this.current = value;
    this.send(value);
  }
}

export function useValue<T>(value: Value<T>): T {
  const [, setSeen] = useState(value.current);
  useLayoutEffect(() => {
    setSeen(value.current);
    return value.listen(setSeen);
  }, [value]);
  return value.current;
}
