import { useState } from "preact/hooks";
import type { Shapes, TaskRow } from "../api/types";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, Select } from "../components/Fields";
import { Banner } from "../components/Notices";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { useValue } from "../state/value";
import { count, plural } from "../text/words";
import { whyNotPassed } from "./doubts";

const STYLES = Object.entries({
  "": "As the project does",
  merge: "Merge commits",
  squash: "One commit each",
  rebase: "Rebased",
});

/** Lands of each task the commit that was read, or else the one that `line` had when this opened. */
export function MergeAll({ line }: { line: Shapes["ReviewRow"][] }) {
  const app = useApp();
  const reasons = reasonsToLeaveOut(line);
  const [ids, setIds] = useState(line.map(({ id }) => id).filter((id) => !reasons.has(id)));
  const [style, setStyle] = useState("");
  const merge = async () => {
    if (!ids.length) throw new Error("Tick at least one task.");
    const ticked = line.filter(({ id }) => ids.includes(id));
    const tips = Object.fromEntries(ticked.map(({ id, tip }) => [id, app.tipsRead.get(id) ?? tip]));
    const how = (style || null) as Shapes["Merges"]["style"];
    const body = { ids: ticked.map(({ id }) => id), tips, style: how };
    app.merging.set((await app.api.post("/api/merges", {}, body)).ids);
  };
  return (
    <Dialog
      title="Merge all that pass"
      onClose={app.closeDialog}
      submit={{ label: `Merge ${plural(ids.length, "task")}`, run: () => app.commit(merge()) }}
    >
      <p class="note">
        They land in this order, each checked on the result. One that fails is left as it is.
      </p>
      {line.map(({ id, title }) => (
        <label key={id} class="line tick">
          <input
            type="checkbox"
            checked={ids.includes(id)}
            onChange={() => setIds(ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id])}
          />
          <span class="grow">
            <span class="id">#{id}</span> {title}
            <span class="why amber">
              <Sentence text={reasons.get(id) ?? ""} />
            </span>
          </span>
        </label>
      ))}
      <Field name="How to merge">
        <Select options={STYLES} value={style} onPick={setStyle} />
      </Field>
    </Dialog>
  );
}

/** By task. Parents come first in the line, so a reason passes down to their children. */
function reasonsToLeaveOut(line: TaskRow[]): Map<string, string> {
  const [reasons, passing] = [new Map<string, string>(), new Set<string>()];
  for (const task of line) {
    const parent = task.landing.waits_for.find((id) => !passing.has(id));
    const reason = whyNotPassed(task) ?? (parent && `It builds on task ${parent}, which is left out.`);
    if (reason) reasons.set(task.id, reason);
    else passing.add(task.id);
  }
  return reasons;
}

/** How far the last "Merge all" has come. */
export function MergeProgress() {
  const { merging } = useApp();
  const ids = useValue(merging);
  const left = useGet("/api/review", {}).data?.tasks.filter(({ id }) => ids.includes(id));
  if (!ids.length || !left) return null;
  const refused = left.filter(({ landing }) => landing.problem && !landing.step);
  const busy = refused.length < left.length;
  const landed = `${count(ids.length - left.length)} of ${plural(ids.length, "task")} merged`;
  const rest = refused.length ? ` Not merged: ${refused.map(({ id }) => `#${id}`).join(", ")}.` : "";
  return (
    <Banner tone={refused.length ? "amber" : "gray"} text={`${landed}${busy ? " so far" : ""}.${rest}`}>
      {busy && (
        <progress aria-label="Merging" max={ids.length} value={ids.length - left.length + refused.length} />
      )}
      <Button look="quiet" icon="close" label="Dismiss" onClick={() => merging.set([])} />
    </Banner>
  );
}
