import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

const MARGIN = "1200px";

/** Whether an element is in sight in its scrolling pane, or about to be. */
export function useNear(element: RefObject<HTMLElement | null>, atFirst: boolean): boolean {
  const [near, setNear] = useState(atFirst);
  useEffect(() => {
    if (!element.current) return;
    const root = element.current.closest(".scroll");
    const observer = new IntersectionObserver((seen) => setNear(seen.at(-1)?.isIntersecting ?? false), {
      root,
      rootMargin: MARGIN,
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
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
  const near = useNear(box, estimate === undefined);
  const held = useRef(estimate);
  held.current = near ? undefined : (held.current ?? box.current?.getBoundingClientRect().height);
  return (
    <div ref={box} style={near ? undefined : { height: `${held.current}px` }}>
      {near && children}
    </div>
  );
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
