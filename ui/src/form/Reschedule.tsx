import { useState } from "preact/hooks";
import { Dialog } from "../components/Dialog";
import { Field } from "../components/Fields";
import { useApp } from "../state/app";
import { dayAndTime, zone } from "../text/time";
import { Understood } from "./Understood";

/** Moves the occurrence of a task that is due `at`. */
export function Reschedule({ id, at, title }: { id: string; at: number; title: string }) {
  const app = useApp();
  const [to, setTo] = useState("");
  const move = async () => {
    const moved = await app.api.post("/api/tasks/{id}/occurrence", { id }, { at, to, zone });
    app.toast.set({ text: `Task ${moved.id} is due ${dayAndTime(moved.due_at ?? at)}.` });
  };
  return (
    <Dialog
      title={`Move ${dayAndTime(at)}`}
      onClose={app.closeDialog}
      submit={{ label: "Move", run: () => app.commit(move()) }}
    >
      <strong>{title}</strong>
      <Field name="New time">
        <input
          required
          pattern=".*\S.*"
          placeholder="friday 2pm"
          value={to}
          onInput={(event) => setTo(event.currentTarget.value)}
        />
      </Field>
      <Understood due={to} />
    </Dialog>
  );
}
