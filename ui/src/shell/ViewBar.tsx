import type { ComponentChildren } from "preact";
import { Button } from "../components/Button";
import { AddTask } from "../form/TaskForm";
import { useApp } from "../state/app";
import { useValue } from "../state/value";

export function ViewBar({ title, children }: { title: string; children?: ComponentChildren }) {
  const { chrome } = useApp().options;
  return (
    <div class="bar">
      <h1 class={chrome ? "" : "unseen"}>{title}</h1>
      <div class="line grow">{children}</div>
      <Connection />
      <NewTask />
    </div>
  );
}

export function NewTask() {
  const app = useApp();
  if (!app.offers("add")) return null;
  return (
    <Button
      look="primary"
      icon="plus"
      label="New task"
      shortcut="n"
      onClick={() => app.dialog.set(<AddTask />)}
    >
      <span class="wide-only">New task</span>
    </Button>
  );
}

function Connection() {
  const { live } = useApp();
  const connection = useValue(live.connection);
  const [tone, word] =
    connection === "live"
      ? ["green", "Live"]
      : ["amber", connection === "connecting" ? "Connecting" : "Offline"];
  return (
    <>
      <span class="line connection faint" role="status">
        <span class={`dot ${tone}`} />
        {word}
      </span>
      <Button look="quiet" icon="refresh" label="Refresh" shortcut="r" onClick={() => live.refresh()} />
    </>
  );
}
