import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field } from "../components/Fields";
import { type App, useApp } from "../state/app";
import { useFilter } from "../state/filter";
import { useValue, Value } from "../state/value";
import { count, plural } from "../text/words";
import type { Action, Given } from "./action";
import { ARCHIVE, CANCEL, START, TAG } from "./actions";

const MOST_SELECTED = 1000;
const OFFERED = [START, CANCEL, TAG, ARCHIVE];

/** The ids of the tasks that are ticked in a list. */
export class Selection extends Value<ReadonlySet<string>> {
  /** Where a range begins. */
  last?: string;

  constructor() {
    super(new Set());
  }

  tick(ids: string[], on: boolean): void {
    this.set(new Set(on ? [...this.current, ...ids] : [...this.current].filter((id) => !ids.includes(id))));
  }
}

export const Selecting = createContext<Selection | null>(null);

/** A row's box, in a list that has a selection. With Shift, it also ticks the rows since the last one. */
export function SelectBox({ id }: { id: string }) {
  const selection = useContext(Selecting);
  return selection && <Box id={id} selection={selection} />;
}

function Box({ id, selection }: { id: string; selection: Selection }) {
  const ticked = useValue(selection).has(id);
  const press = ({ currentTarget, shiftKey }: MouseEvent) => {
    const rows = (currentTarget as HTMLElement).closest(".list")?.querySelectorAll<HTMLElement>(".row") ?? [];
    const ids = [...rows].map((row) => row.dataset.task ?? "");
    const from = shiftKey && selection.last && ids.includes(selection.last) ? selection.last : id;
    const ends = [ids.indexOf(from), ids.indexOf(id)];
    selection.last = id;
    selection.tick(ids.slice(Math.min(...ends), Math.max(...ends) + 1), !ticked);
  };
  return (
    <label class="select-box">
      <input type="checkbox" aria-label={`Select task ${id}`} checked={ticked} onClick={press} />
    </label>
  );
}

export function SelectionBar({ selection, total }: { selection: Selection; total: number }) {
  const app = useApp();
  const { filter, states } = useFilter();
  const ids = [...useValue(selection)];
  const selectAll = async () => {
    const { tasks } = await app.api.get("/api/tasks", { ...filter, state: states, limit: MOST_SELECTED });
    selection.set(new Set(tasks.map(({ id }) => id)));
  };
  const ask = (action: Action) => app.dialog.set(<ConfirmAll action={action} selection={selection} />);
  if (!ids.length) return null;
  return (
    <section class="bar wrap foot" aria-label="Selected tasks">
      <Button look="quiet" icon="close" label="Select none" onClick={() => selection.tick(ids, false)} />
      <strong>{count(ids.length)} selected</strong>
      <span class="grow">
        {ids.length < total && total <= MOST_SELECTED && (
          <Button look="quiet" onClick={() => app.attempt(selectAll())}>
            Select all {count(total)}
          </Button>
        )}
      </span>
      <span class="line">
        {OFFERED.filter(({ name }) => app.offers(name)).map((action) => (
          <Button key={action.label} onClick={() => ask(action)}>
            {action.label}
          </Button>
        ))}
      </span>
    </section>
  );
}

function ConfirmAll({ action, selection }: { action: Action; selection: Selection }) {
  const app = useApp();
  const ids = [...selection.current].sort((one, other) => Number(one) - Number(other));
  const run = (form: FormData) => app.commit(doToEach(app, action, ids, form, selection));
  return (
    <Dialog
      title={`${action.label}: ${plural(ids.length, "task")}`}
      onClose={app.closeDialog}
      submit={{ label: action.label, run }}
    >
      <p>{ids.map((id) => `#${id}`).join(", ")}</p>
      {action === TAG && (
        <Field name="Tags">
          <input name="tags" placeholder="bug, docs" required />
        </Field>
      )}
    </Dialog>
  );
}

/** The tasks to which it could not be done stay selected, and the first reason is shown. */
async function doToEach(app: App, action: Action, ids: string[], form: FormData, selection: Selection) {
  const refusals: string[] = [];
  for (const [at, id] of ids.entries()) {
    app.toast.set({ text: `${action.label}: ${at + 1} of ${ids.length}…`, kind: "busy" });
    try {
      const task = await app.api.get("/api/tasks/{id}", { id });
      if (!action.applies(task)) throw new Error(`Task ${id} is ${task.state}.`);
      await action.call(app.api, { id }, { ...Object.fromEntries(form), task } as unknown as Given);
      selection.tick([id], false);
    } catch (error) {
      refusals.push((error as Error).message);
    }
  }
  const done = `${action.label}: done for ${plural(ids.length - refusals.length, "task")}.`;
  const left = `${done} Not for the ${count(refusals.length)} still selected. ${refusals[0]}`;
  app.toast.set(refusals.length ? { text: left, kind: "failed" } : { text: done });
}
