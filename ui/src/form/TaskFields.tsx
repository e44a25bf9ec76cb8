import type { ComponentChildren } from "preact";
import type { Task } from "../api/types";
import { Field, labelled, type Options, Select, Tick } from "../components/Fields";
import { Fold } from "../components/Fold";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { ANYTHING } from "../state/live";
import { Capabilities } from "./Capabilities";
import { FolderPicker } from "./FolderPicker";
import { type Edits, MODES, type Setting, type Settings, STARTS, settingsOf } from "./settings";
import { Understood } from "./Understood";

const PRIORITIES = Object.entries({ 1: "1, first", 2: "2", 3: "3, normal", 4: "4", 5: "5, last" });
const EFFORTS: Options = [["", "Default"], ...labelled(["low", "medium", "high", "xhigh", "max"])];
/** Their fold starts open if one of them is set, so that no setting takes effect unseen. */
const FOLDED = ["by", "depends_on", "model", "effort", "max_usd", "retries", "in_place", "dry_run"] as const;

interface Props {
  settings: Settings;
  change: (edits: Edits) => void;
  /** The task that is being edited. */
  task?: Task;
  /** The prompt is a list, whose items have their own titles. */
  many?: boolean;
  /** Shown under the prompt. */
  children?: ComponentChildren;
}

export function TaskFields({ settings, change, task, many, children }: Props) {
  const app = useApp();
  const choices = useGet("/api/choices", {}, { about: ANYTHING }).data;
  const usual = settingsOf();
  const hasRun = Boolean(task?.started_at);
  const input = (name: Setting, text: string, placeholder = "", step?: string) => (
    <Field name={text}>
      <input
        {...(step ? { type: "number", step } : { type: "text" })}
        placeholder={placeholder}
        value={settings[name]}
        onInput={(event) => change({ [name]: event.currentTarget.value })}
      />
    </Field>
  );
  const select = (name: Setting, text: string, options: Options) => (
    <Field name={text}>
      <Select options={options} value={settings[name]} onPick={(value) => change({ [name]: value })} />
    </Field>
  );
  const toggle = (name: Setting, text: string) => (
    <Tick text={text} on={settings[name] === "true"} onToggle={(on) => change({ [name]: String(on) })} />
  );
  return (
    <>
      <Field name={hasRun ? "Prompt (the agent has it already: add to it with a follow-up)" : "Prompt"}>
        <textarea
          rows={5}
          required
          readOnly={hasRun}
          placeholder="What should be done, and how would you tell that it is? Or paste a list."
          value={settings.prompt}
          onInput={(event) => change({ prompt: event.currentTarget.value })}
        />
      </Field>
      {children}
      {!many && input("title", "Title", "The prompt's first line")}
      {!app.options.project && (
        <FolderPicker value={settings.dir} known={choices?.projects} onPick={(dir) => change({ dir })} />
      )}
      <div class="fields">
        {select("start", "Start", Object.entries(STARTS))}
        {select("level", "Level", labelled(choices?.levels.map(({ name }) => name) ?? []))}
        {select("mode", "Mode", Object.entries(MODES))}
        {select("priority", "Priority", PRIORITIES)}
        {input("check", "Check command", "The project's")}
        {input("tags", "Tags", "bug, docs")}
        {input("due", "Not before", "tomorrow 9am")}
        {input("every", "Repeat", "weekdays at 9")}
      </div>
      <Understood {...timesToEcho(settings, task)} />
      {toggle("second_opinion", "Second opinion: a fresh agent reviews the work")}
      <Fold summary="More settings" open={FOLDED.some((name) => settings[name] !== usual[name])}>
        <div class="stack tight">
          <div class="fields">
            {input("by", "Deadline", "friday 9am")}
            {input("depends_on", "After tasks", "12, 15")}
            {input("model", "Model", "Default")}
            {select("effort", "Effort", EFFORTS)}
            {input("base", "Base branch", "The current one")}
            {input("max_minutes", "Minutes at most", "", "1")}
            {input("max_usd", "Dollars at most", "No limit", "any")}
            {input("retries", "Retries", "Passing faults only", "1")}
            {!hasRun && input("host", "Host", "This one, or any")}
          </div>
          {toggle("in_place", "Work in the folder itself, with no branch")}
          {toggle("dry_run", "Dry run: work on a copy and only show the diff")}
        </div>
      </Fold>
      {choices && <Capabilities choices={choices} settings={settings} onChange={change} />}
    </>
  );
}

/** Only what is new. A repeating task's due time follows from its old repeat, so it says nothing of a new one. */
function timesToEcho({ due, every }: Settings, task?: Task) {
  const before = settingsOf(task);
  if (every === before.every) return due === before.due ? {} : { due };
  return { every, due: due === before.due && before.every ? "" : due };
}
