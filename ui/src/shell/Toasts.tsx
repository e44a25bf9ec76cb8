import { useEffect } from "preact/hooks";
import { Button } from "../components/Button";
import { Icon } from "../components/Icon";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";
import { useValue } from "../state/value";

const SHOWN_MS = 4000;
const READING_MS = 50; // for each character
const LOOKS = {
  done: ["green", "check"],
  note: ["amber", "info"],
  busy: ["blue", "running"],
  failed: ["red", "warning"],
} as const;

/** The outcome of the last action. A failure stays until it is dismissed. */
export function Toasts() {
  const app = useApp();
  const toast = useValue(app.toast);
  const kind = toast?.kind ?? "done";
  const [tone, icon] = LOOKS[kind];
  useEffect(() => {
    if (!toast || kind === "busy" || kind === "failed") return;
    const timer = setTimeout(() => app.toast.set(null), Math.max(SHOWN_MS, toast.text.length * READING_MS));
    return () => clearTimeout(timer);
  }, [app, toast, kind]);
  return (
    <div class="toasts" aria-live="polite">
      {toast && (
        <div class="toast line" role={kind === "failed" ? "alert" : undefined}>
          <span class={`line ${tone}`}>
            <Icon name={icon} />
          </span>
          <p class="grow">
            <Sentence text={toast.text} />
          </p>
          {kind === "failed" && (
            <Button look="quiet" icon="close" label="Dismiss" onClick={() => app.toast.set(null)} />
          )}
        </div>
      )}
    </div>
  );
}
