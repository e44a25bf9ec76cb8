import { useEffect } from "preact/hooks";
import { Button } from "../components/Button";
import { Icon } from "../components/Icon";
import { Sentence } from "../components/Markdown";
import { useApp } from "../state/app";
import { useValue } from "../state/value";

const SHOWN_MS = 4000;

/** The outcome of the last action. A failure stays until it is dismissed. */
export function Toasts() {
  const app = useApp();
  const toast = useValue(app.toast);
  useEffect(() => {
    if (!toast || toast.failed) return;
    const timer = setTimeout(() => app.toast.set(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [app, toast]);
  return (
    <div class="toasts" aria-live="polite">
      {toast && (
        <div class="toast line" role={toast.failed ? "alert" : undefined}>
          <span class={`line ${toast.failed ? "red" : "green"}`}>
            <Icon name={toast.failed ? "warning" : "check"} />
          </span>
          <p class="grow">
            <Sentence text={toast.text} />
          </p>
          {toast.failed && (
            <Button look="quiet" icon="close" label="Dismiss" onClick={() => app.toast.set(null)} />
          )}
        </div>
      )}
    </div>
  );
}
