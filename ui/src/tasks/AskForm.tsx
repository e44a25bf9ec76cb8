import { useState } from "preact/hooks";
import type { Ask } from "../api/types";
import { Button } from "../components/Button";
import { Exact } from "../components/Exact";
import { Markdown } from "../components/Markdown";
import { Sentence } from "../components/Sentence";
import { useApp, useDraft } from "../state/app";

export interface Question {
  question: string;
  multiSelect?: boolean;
  options?: { label: string; description?: string }[];
}

/** What has been picked and typed for one question. */
interface Reply {
  picked?: string[];
  typed?: string;
}

const OUTCOMES = { allow: "Allowed", always: "Always allowed", deny: "Denied" };
type Decision = keyof typeof OUTCOMES;

interface Props {
  ask: Ask;
  /** It was answered elsewhere, or withdrawn. */
  closed: boolean;
  onAnswered: () => void;
}

export function AskForm({ ask, closed, onAnswered }: Props) {
  const app = useApp();
  const [replies, draft] = useDraft<Reply[]>(`ask ${ask.id} ${ask.created_at}`, []);
  const [sent, setSent] = useState(false);
  const isQuestion = ask.kind === "question";
  const questions = (isQuestion && (ask.input.questions as Question[] | undefined)) || [];
  const several = questions.length > 1;
  const answers = (several ? questions : [ask]).map((_, at) => textOf(replies[at]));
  const ready = !isQuestion || answers.every(Boolean);
  const { heading, prompt, allow, deny } = wording(ask);

  const change = (at: number, part: Reply) =>
    draft.save(Object.assign([...replies], { [at]: { ...replies[at], ...part } }));
  const answer = async (decision: Decision) => {
    // Several questions are answered by a JSON object, keyed by their wording.
    const given = questions.map(({ question }, at) => [question, answers[at]]).filter(([, text]) => text);
    const text = several && given.length ? JSON.stringify(Object.fromEntries(given)) : answers[0];
    const work = app.api.post(
      "/api/tasks/{id}/answer",
      { id: ask.task_id },
      { decision, text, ask_id: ask.id },
    );
    const done = `${isQuestion ? "Answered" : OUTCOMES[decision]} for task ${ask.task_id}: ${ask.summary}`;
    setSent(true);
    if (!(await app.attempt(work, done))) return setSent(false);
    draft.clear();
    onAnswered();
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (!sent && answers.every(Boolean)) answer(isQuestion ? "allow" : "deny");
  };
  const field = (at: number) => (
    <input
      aria-label={prompt}
      placeholder={prompt}
      value={replies[at]?.typed ?? ""}
      onInput={(event) => change(at, { typed: event.currentTarget.value })}
    />
  );
  return (
    <form class="ask amber" aria-label={heading} onSubmit={submit}>
      <fieldset class="stack tight" disabled={closed}>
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
        {questions.map((each, at) => (
          <fieldset key={at} class="choices stack tight" aria-label={each.question}>
            <Choices {...each} picked={replies[at]?.picked} onPick={(picked) => change(at, { picked })} />
            {several && <div class="line">{field(at)}</div>}
          </fieldset>
        ))}
        {app.offers("answer") && (
          <div class="line wrap">
            <Button steady look="primary" disabled={!ready} onClick={() => answer("allow")}>
              {allow}
            </Button>
            {ask.kind === "permission" && (
              <Button
                steady
                title="Allow this now, and from now on in this project"
                onClick={() => answer("always")}
              >
                Always allow
              </Button>
            )}
            <Button steady onClick={() => answer("deny")}>
              {deny}
            </Button>
            {several ? !ready && <span class="note">Each question needs an answer.</span> : field(0)}
          </div>
        )}
      </fieldset>
      {closed && !sent && (
        <p class="closed" role="status">
          This was answered elsewhere, or withdrawn.
        </p>
      )}
    </form>
  );
}

function wording({ kind, tool }: Ask) {
  return {
    permission: {
      heading: `May it use ${tool ?? "this"}?`,
      prompt: "Add a note, or say why not",
      allow: "Allow",
      deny: "Deny",
    },
    plan: {
      heading: "Its plan",
      prompt: "Add a note, or say what to change",
      allow: "Approve plan",
      deny: "Reject",
    },
    question: { heading: "It asks", prompt: "Your answer", allow: "Answer", deny: "Let it decide" },
  }[kind];
}

function textOf(reply?: Reply | null): string {
  return [...(reply?.picked ?? []), reply?.typed?.trim()].filter(Boolean).join(", ");
}

function Choices(props: Question & { picked?: string[]; onPick: (picked: string[]) => void }) {
  const { question, options = [], multiSelect, picked = [], onPick } = props;
  const toggled = (label: string) =>
    picked.includes(label)
      ? picked.filter((each) => each !== label)
      : [...(multiSelect ? picked : []), label];
  return (
    <>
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
    </>
  );
}
