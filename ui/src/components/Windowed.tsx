import type { ComponentChildren, RefObject } from "preact";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

const MARGIN = "1200px";

/** Calls `onChange` when an element comes into sight in its scrolling pane, or nearly, and when it leaves. */
function useSight(
  element: RefObject<HTMLElement | null>,
  onChange: (seen: IntersectionObserverEntry) => void,
) {
  useEffect(() => {
    if (!element.current) return;
    const root = element.current.closest(".scroll");
    const observer = new IntersectionObserver((seen) => seen.forEach(onChange), { root, rootMargin: MARGIN });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element, onChange]);
}

export function useNear(element: RefObject<HTMLElement | null>, atFirst: boolean): boolean {
  const [near, setNear] = useState(atFirst);
  useSight(
    element,
    useCallback((seen) => setNear(seen.isIntersecting), []),
  );
  return near;
}

interface Props {
  /** The height to hold until it has been drawn once. Without it, it is drawn at once. */
  estimate?: number;
  children: ComponentChildren;
}

/** A stretch of a long list. Far from sight, it is an empty box of the same height. */
export function Windowed({ estimate, children }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [height, hold] = useState(estimate);
  useSight(
    box,
    useCallback((seen) => hold(seen.isIntersecting ? undefined : seen.boundingClientRect.height), []),
  );
  return (
    <div ref={box} class="stretch" style={{ height: height === undefined ? "" : `${height}px` }}>
      {height === undefined && children}
    </div>
  );
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
