import { useEffect, useRef } from "preact/hooks";
import { Button } from "./Button";
import { useNear } from "./Windowed";

/** The end of what is loaded. If `eager`, coming near it is as good as pressing it. */
export function More({ text, eager, onMore }: { text: string; eager?: boolean; onMore: () => unknown }) {
  const box = useRef<HTMLDivElement>(null);
  const due = useNear(box, false) && eager;
  useEffect(() => void (due && onMore()), [due, onMore]);
  return (
    <div ref={box} class="more">
      <Button look="quiet" onClick={onMore}>
        {text}
      </Button>
    </div>
  );
}
