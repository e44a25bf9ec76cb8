import type { TaskRow } from "../api/types";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field } from "../components/Fields";
import { Menu } from "../components/Menu";
import { Sentence } from "../components/Sentence";
import { EditTask } from "../form/TaskForm";
import { type App, useApp } from "../state/app";
import { NO_TASK } from "../state/router";
import { label } from "../text/words";
import type { Action, Filled } from "./action";
import { ACTIONS } from "./actions";
import { isLanding, STATES } from "./states";

const FIELD_NAMES: Record<keyof Filled, string> = {
  state: "New state",
  note: "Note",
  text: "Amendment",
  host: "Host",
  tags: "Tags",
};

interface Request {
  action: Action;
  task: TaskRow;
  /** The commit whose diff was open when the reader asked for this. */
  tip?: string | null;
  /** Called once the action has been carried out. */
  onDone?: () => void;
}

export function available(app: App, action: Action, task: TaskRow): boolean {
  return app.offers(action.name) && action.applies(task);
}

export async function perform(app: App, asked: Request): Promise<void> {
  const request = { ...asked, tip: app.tipsOnShow.get(asked.task.id) };
  if (request.action.warning?.(request.task, app.drafts)) app.dialog.set(<Confirm {...request} />);
  else await app.attempt(carryOut(app, request, new FormData()));
}

export function ActionButton({ primary, ...request }: Request & { primary?: boolean }) {
  const app = useApp();
  const { action, task } = request;
  if (!available(app, action, task)) return null;
  const look = primary ? "primary" : action.danger ? "danger" : "plain";
  return (
    <Button
      key={task.id}
      steady
      look={look}
      shortcut={action.shortcut}
      disabled={isLanding(task) && action.name !== "cancel"}
      onClick={() => perform(app, request)}
    >
      {action.label}
    </Button>
  );
}

export function ActionMenu({ task, shortcut }: { task: TaskRow; shortcut?: string }) {
  const app = useApp();
  const editable = app.offers("edit") && task.state !== "running" && !task.terminal;
  const edit = { label: "Edit", run: () => app.dialog.set(<EditTask id={task.id} />) };
  const items = ACTIONS.filter((action) => available(app, action, task)).map((action) => ({
    label: action.label,
    danger: action.danger,
    run: () => perform(app, { action, task }),
  }));
  return (
    <Menu
      label={`Actions for task ${task.id}`}
      shortcut={shortcut}
      items={editable ? [edit, ...items] : items}
    />
  );
}

async function carryOut(app: App, { action, task, tip, onDone }: Request, form: FormData): Promise<void> {
  const given = Object.fromEntries(form) as unknown as Filled;
  // Closed first, or the open task would ask for itself again and be told that it does not exist.
  if (action.removes && app.router.current.task === task.id) app.router.go(NO_TASK);
  if (action.meanwhile) app.toast.set({ text: `Task ${task.id} ${action.meanwhile}…`, kind: "busy" });
  const reply = (await action.call(app.api, { id: task.id }, { ...given, task, tip })) as Partial<TaskRow>;
  const { priority = task.priority } = reply;
  const also =
    priority === task.priority ? "" : ` Its priority changed from ${task.priority} to ${priority}.`;
  const outcome = (await action.outcome?.(app.api, reply as never)) ?? action.done;
  app.toast.set({ text: `Task ${task.id} ${outcome.trim().replace(/\.$/, "")}.${also}` });
  onDone?.();
}

function Confirm(request: Request) {
  const app = useApp();
  const { action, task } = request;
  const run = (form: FormData) => app.commit(carryOut(app, request, form));
  return (
    <Dialog
      title={`${action.label}: task ${task.id}`}
      onClose={app.closeDialog}
      submit={{ label: action.label, danger: action.danger, run }}
    >
      <strong>{task.title}</strong>
      <p>
        <Sentence text={action.warning?.(task, app.drafts) ?? ""} />
      </p>
      {action.fields?.map((name) => (
        <Field key={name} name={FIELD_NAMES[name]}>
          <Control name={name} {...request} />
        </Field>
      ))}
    </Dialog>
  );
}

function Control({ name, action, task }: Request & { name: keyof Filled }) {
  if (name === "text") return <textarea name={name} rows={4} required />;
  if (name !== "state") return <input name={name} required={name === "host" || action.name === "override"} />;
  return (
    <select name={name}>
      {STATES.filter((state) => state !== task.state).map((state) => (
        <option key={state} value={state}>
          {label(state)}
        </option>
      ))}
    </select>
  );
}
