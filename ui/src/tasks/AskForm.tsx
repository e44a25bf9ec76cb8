import { useState } from "preact/hooks";
import type { Ask, Shapes, TaskRow } from "../api/types";
import { Button } from "../components/Button";
import { Exact } from "../components/Exact";
import { Markdown } from "../components/Markdown";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";
import { useGet } from "../state/get";

interface Question {
  question: string;
  multiSelect?: boolean;
  options?: { label: string; description?: string }[];
}

/** A list's row has only the ask's first line, and nobody should answer on that. */
export function AskOf({ task: { id } }: { task: TaskRow }) {
  const ask = useGet("/api/tasks/{id}", { id }, { about: id }).data?.ask;
  return ask ? <AskForm key={ask.id} ask={ask} /> : null;
}

export function AskForm({ ask }: { ask: Ask }) {
  const app = useApp();
  const [note, setNote] = useState("");
  const [picks, setPicks] = useState<Record<string, string[]>>({});
  const isQuestion = ask.kind === "question";
  const questions = (isQuestion && (ask.input.questions as Question[] | undefined)) || [];
  const text = answerText(questions, picks, note.trim());

  const answer = (decision: Shapes["Answer"]["decision"]) => {
    const body = { decision, text, ask_id: ask.id };
    return app.attempt(app.api.post("/api/tasks/{id}/answer", { id: ask.task_id }, body), "Answered.");
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (text) answer(isQuestion ? "allow" : "deny");
  };
  const { heading, prompt, allow, deny } = wording(ask);
  return (
    <form class="ask amber stack tight" aria-label={heading} onSubmit={submit}>
      <p>
        <strong>{heading}</strong>{" "}
        <span class="faint">
          <Sentence text={ask.reason} />
        </span>
      </p>
      {ask.kind === "permission" ? (
        <pre class="exact">
          <Exact text={ask.text} />
        </pre>
      ) : (
        !questions.length && <Markdown text={ask.text} />
      )}
      {questions.map((each) => (
        <Choices
          key={each.question}
          {...each}
          picked={picks[each.question] ?? []}
          onPick={(picked) => setPicks({ ...picks, [each.question]: picked })}
        />
      ))}
      {app.offers("answer") && (
        <div class="line wrap">
          <Button look="primary" disabled={isQuestion && !text} onClick={() => answer("allow")}>
            {allow}
          </Button>
          {ask.kind === "permission" && (
            <Button title="Allow this now, and from now on in this project" onClick={() => answer("always")}>
              Always allow
            </Button>
          )}
          <Button onClick={() => answer("deny")}>{deny}</Button>
          <input
            aria-label={prompt}
            placeholder={prompt}
            value={note}
            onInput={(event) => setNote(event.currentTarget.value)}
          />
        </div>
      )}
    </form>
  );
}

function wording({ kind, tool }: Ask) {
  return {
    permission: {
      heading: `May it use ${tool ?? "this"}?`,
      prompt: "Or say why not",
      allow: "Allow",
      deny: "Deny",
    },
    plan: { heading: "Its plan", prompt: "Or say what to change", allow: "Approve plan", deny: "Reject" },
    question: { heading: "It asks", prompt: "Your answer", allow: "Answer", deny: "Let it decide" },
  }[kind];
}

/** Several questions are answered by a JSON object, keyed by their wording. */
function answerText(questions: Question[], picks: Record<string, string[]>, note: string): string {
  const to = ({ question }: Question) => [...(picks[question] ?? []), note].filter(Boolean).join(", ");
  if (!questions.some(to)) return note;
  if (questions.length === 1) return questions.map(to).join();
  return JSON.stringify(Object.fromEntries(questions.map((each) => [each.question, to(each)])));
}

function Choices(props: Question & { picked: string[]; onPick: (picked: string[]) => void }) {
  const { question, options = [], multiSelect, picked, onPick } = props;
  const toggled = (label: string) =>
    picked.includes(label)
      ? picked.filter((each) => each !== label)
      : [...(multiSelect ? picked : []), label];
  return (
    <fieldset class="choices stack tight" aria-label={question}>
      <Markdown text={question} />
      {options.map(({ label, description }) => (
        <button
          key={label}
          type="button"
          class="button"
          aria-pressed={picked.includes(label)}
          onClick={() => onPick(toggled(label))}
        >
          {label}
          <span class="faint">{description}</span>
        </button>
      ))}
    </fieldset>
  );
}
