import type { ComponentChildren } from "preact";
import type { Entry } from "../api/types";
import { Exact } from "../components/Exact";
import { Fold } from "../components/Fold";
import { Markdown } from "../components/Markdown";
import { Banner } from "../components/Notices";
import { Output } from "../components/Output";
import { Sentence } from "../components/Sentence";
import { label } from "../text/words";

const MAIN_INPUTS = ["command", "file_path", "pattern", "url", "query", "description", "outcome"];
const LONGEST_GIST = 200;

const asJson = (value: unknown) => JSON.stringify(value, null, 2);

/** Results by the id of their call. Each is shown inside its call, and not as an entry of its own. */
export function resultsOf(entries: Entry[]): Map<string | undefined, Entry> {
  return new Map(entries.filter(({ kind }) => kind === "tool_result").map((entry) => [entry.data.id, entry]));
}

interface Props {
  entries: Entry[];
  results: ReturnType<typeof resultsOf>;
  raw?: boolean;
}

export function Entries({ entries, results, raw }: Props) {
  return (
    <>
      {entries
        .filter(({ kind }) => raw || kind !== "tool_result")
        .map((entry) => (
          <div key={entry.id} class={`entry ${entry.kind} ${entry.data.parent ? "nested" : ""}`}>
            {raw ? (
              <Output text={asJson(entry)} />
            ) : (
              <EntryBody entry={entry} result={results.get(entry.data.id)} />
            )}
          </div>
        ))}
    </>
  );
}

export function Prompt({ text, caption }: { text: string; caption?: string }) {
  return (
    <div class="said">
      {caption && <p class="note">{caption}</p>}
      <Markdown text={text} />
    </div>
  );
}

/** The task's check or setup command, with what it printed. */
export function CommandEntry({ entry: { kind, data }, open }: { entry: Entry; open?: boolean }) {
  const verdict =
    data.exit_code || data.timed_out ? (
      <span class="chip red">{data.timed_out ? "ran out of time" : `failed with ${data.exit_code}`}</span>
    ) : (
      <span class="chip green">passed</span>
    );
  return (
    <Step name={label(kind)} gist={data.command} verdict={verdict} open={open}>
      <Output text={data.text || "It printed nothing."} />
    </Step>
  );
}

export function gistOf({ data }: Entry): string {
  const questions = data.input?.questions as { question?: string }[] | undefined;
  const inputs = [...MAIN_INPUTS.map((name) => data.input?.[name]), questions?.[0]?.question];
  const main = inputs.find((value) => typeof value === "string");
  return (main ?? data.text ?? "").slice(0, LONGEST_GIST);
}

function EntryBody({ entry, result }: { entry: Entry; result?: Entry }) {
  const { text = "", name = "" } = entry.data;
  switch (entry.kind) {
    case "prompt":
      return <Prompt text={text} />;
    case "text":
      return <Markdown text={text} />;
    case "thinking":
      return (
        <Step name="Thinking" gist={gistOf(entry)}>
          <Markdown text={text} />
        </Step>
      );
    case "tool":
      if (result?.data.answers) return <Answered answers={result.data.answers} />;
      return (
        <Step
          name={label(name.replace(/^mcp__(sparetime__)?/, "").replace("__", ": "))}
          gist={gistOf(entry)}
          verdict={result && <Verdict result={result} />}
        >
          <Output text={asJson(entry.data.input)} />
          {result?.data.text && <Output text={result.data.text} />}
        </Step>
      );
    case "check":
    case "setup":
      return <CommandEntry entry={entry} />;
    case "error":
      return <Banner tone="red" text={text} />;
    case "compact":
      return <Notice text="The conversation was compacted here." />;
    default:
      return <Notice text={text} />;
  }
}

function Verdict({ result: { data } }: { result: Entry }) {
  if (data.refused) return <span class="chip amber">not run: refused</span>;
  return data.is_error ? <span class="chip red">error</span> : null;
}

/** The agent's questions, each with the answer that it was given. */
function Answered({ answers }: { answers: Record<string, string> }) {
  return (
    <dl class="said answered stack tight">
      {Object.entries(answers).map(([question, answer]) => (
        <div key={question}>
          <dt class="faint">{question}</dt>
          <dd>{answer}</dd>
        </div>
      ))}
    </dl>
  );
}

/** One of several lines, such as a failed check with its output, is folded. */
function Notice({ text }: { text: string }) {
  const [first = "", ...more] = text.trim().split("\n");
  const sentence = (
    <p class="note">
      <Sentence text={first} />
    </p>
  );
  if (!more.length) return sentence;
  return (
    <Fold class="step" summary={sentence}>
      <Output text={more.join("\n").trim()} />
    </Fold>
  );
}

interface StepProps {
  name: string;
  gist?: string;
  verdict?: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}

function Step({ name, gist = "", verdict, open, children }: StepProps) {
  const summary = (
    <>
      <strong>{name}</strong>
      <span class="mono clip">
        <Exact text={gist} />
      </span>
      {verdict}
    </>
  );
  return (
    <Fold class="step" summary={summary} open={open}>
      {children}
    </Fold>
  );
}
