import { useEffect, useReducer, useRef } from "preact/hooks";

const LINGER_MS = 3000;

/**
 * The items in the order in which they came. One that leaves keeps its place for a few seconds, marked
 * as gone, so that no other takes that place while it is being read. `drop` removes one at once.
 */
export function useLingering<T>(items: readonly T[], keyOf: (item: T) => string) {
  const shown = useRef(new Map<string, T>()).current;
  const dropped = useRef(new Set<string>()).current;
  const [, redraw] = useReducer<number, void>((times) => times + 1, 0);
  const present = new Map(items.map((item) => [keyOf(item), item]));
  for (const [key, item] of present) if (!dropped.has(key)) shown.set(key, item);

  const gone = [...shown.keys()].filter((key) => !present.has(key)).join();
  useEffect(() => {
    if (!gone) return;
    const timer = setTimeout(() => {
      for (const key of gone.split(",")) shown.delete(key);
      redraw();
    }, LINGER_MS);
    return () => clearTimeout(timer);
  }, [gone, shown]);

  return [...shown].map(([key, item]) => ({
    key,
    item,
    gone: !present.has(key),
    drop() {
      dropped.add(key);
      shown.delete(key);
      redraw();
    },
  }));
}
