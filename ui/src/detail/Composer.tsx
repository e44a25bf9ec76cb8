import { useState } from "preact/hooks";
import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { useApp } from "../state/app";
import { submitOnEnter } from "../state/keys";

export function Composer({ task: { id, state } }: { task: Task }) {
  const app = useApp();
  const [text, setText] = useState(app.drafts.get(id) ?? "");
  const type = (typed: string) => {
    app.drafts.set(id, typed);
    setText(typed);
  };
  const send = async (event: SubmitEvent) => {
    event.preventDefault();
    if (!text.trim()) return;
    type("");
    if (!(await app.attempt(app.api.post("/api/tasks/{id}/send", { id }, { text })))) type(text);
  };
  if (!app.offers("send")) return null;
  return (
    <form class="composer line" onSubmit={send} onKeyDown={submitOnEnter}>
      <textarea
        rows={1}
        aria-label="Follow-up"
        aria-keyshortcuts="f"
        placeholder={state === "running" ? "Tell the agent something" : "Follow up"}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
      />
      <Button type="submit" disabled={!text.trim()}>
        Send{" "}
        <span class="note wide-only" aria-hidden="true">
          Ctrl Enter
        </span>
      </Button>
    </form>
  );
}
