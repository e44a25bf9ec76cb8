import { useState } from "preact/hooks";
import type { Task } from "../api/types";
import { addList, isChecklist, ListPreview } from "../backlog/PastedList";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Tick } from "../components/Fields";
import { Banner } from "../components/Notices";
import { useApp, useDraft } from "../state/app";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { ANYTHING } from "../state/live";
import { dayAndTime, now } from "../text/time";
import { asEdits, type Edits, forServer, type Setting, settingsOf } from "./settings";
import { TaskFields } from "./TaskFields";

export function EditTask({ id }: { id: string }) {
  const { closeDialog } = useApp();
  const { data, error } = useGet("/api/tasks/{id}", { id }, { frozen: true });
  if (data) return <EditLoaded task={data} />;
  return error ? (
    <Dialog title={`Edit task ${id}`} onClose={closeDialog}>
      <Banner tone="red" text={error.message} />
    </Dialog>
  ) : null;
}

type Typed = Edits & { many?: boolean };

/** All that is entered is kept as a draft until the task is added. */
export function AddTask() {
  const app = useApp();
  const { project } = useFilter().filter;
  const projects = useGet("/api/choices", {}, { about: ANYTHING }).data?.projects;
  const [typed, draft] = useDraft<Typed>(`new task ${app.options.project ?? app.folder ?? ""}`, {});
  const { many: chosenMany, ...edits } = typed;
  const [lastFolder, folderDraft] = useDraft<string | undefined>("last folder", undefined);
  const dir = edits.dir ?? project ?? app.folder ?? lastFolder ?? projects?.[0] ?? "";
  const defaults = useGet("/api/defaults", { dir }, { about: ANYTHING, keep: true }).data;
  const settings = { ...settingsOf(), ...asEdits(defaults), ...edits, dir };
  const hasLines = settings.prompt.trim().includes("\n");
  const many = hasLines && (chosenMany ?? isChecklist(settings.prompt));
  const { prompt: _, ...shared } = forServer(edits);
  const list = { ...shared, dir, text: settings.prompt };

  const addMany = async () => {
    await addList(app, list);
    folderDraft.save(dir);
    draft.clear();
  };
  const add = async () => {
    const body = { ...shared, dir, prompt: settings.prompt };
    const added = await app.api.post("/api/tasks", {}, { ...body, idempotency_key: draft.current?.stamp });
    folderDraft.save(added.dir);
    draft.clear();
    const caveat = added.edits_left_out ? " It will not see your uncommitted edits." : "";
    app.toast.set({ text: `Added task ${added.id}${dueOf(added)}.${caveat}` });
  };
  const clear = draft.current && (
    <Button look="quiet" onClick={() => draft.clear()}>
      Clear
    </Button>
  );
  return (
    <Dialog
      wide
      title="New task"
      onClose={app.closeDialog}
      submit={{
        label: many ? "Add tasks" : "Add task",
        run: () => app.commit(many ? addMany() : add()),
        beside: clear,
      }}
    >
      <TaskFields settings={settings} many={many} change={(changes) => draft.save({ ...typed, ...changes })}>
        {hasLines && (
          <Tick
            text="A list: one task for each item"
            on={many}
            onToggle={(on) => draft.save({ ...typed, many: on })}
          />
        )}
        {many && dir && <ListPreview list={list} />}
      </TaskFields>
    </Dialog>
  );
}

function EditLoaded({ task }: { task: Task }) {
  const app = useApp();
  const { id } = task;
  const [before] = useState(() => settingsOf(task));
  const [settings, setSettings] = useState(before);
  const run = async () => {
    // Only what differs is sent, so edits made elsewhere stay as they are.
    const edits = Object.entries(settings).filter(([name, value]) => value !== before[name as Setting]);
    if (!edits.length) return;
    const work = app.api.patch("/api/tasks/{id}", { id }, forServer(Object.fromEntries(edits)));
    await app.commit(work);
    app.toast.set({ text: `Task ${id} is saved${dueOf(await work)}.` });
  };
  return (
    <Dialog wide title={`Edit task ${id}`} onClose={app.closeDialog} submit={{ label: "Save", run }}>
      <TaskFields
        task={task}
        settings={settings}
        change={(changes) => setSettings({ ...settings, ...changes })}
      />
    </Dialog>
  );
}

function dueOf({ due_at }: Task): string {
  return due_at && due_at > now() ? `, due ${dayAndTime(due_at)}` : "";
}
