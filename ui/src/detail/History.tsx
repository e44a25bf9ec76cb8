import { Markdown } from "../components/Markdown";
import { Problem } from "../components/Notices";
import { Sentence } from "../components/Sentence";
import { Time } from "../components/Time";
import { useGet } from "../state/get";
import { TONES } from "../tasks/states";
import { label } from "../text/words";
import { useHandoff } from "./Handoff";

export function History({ id }: { id: string }) {
  const { data, error } = useGet("/api/tasks/{id}/history", { id }, { about: id });
  const imported = useHandoff(id)?.earlier.map(({ status, ...rest }) => ({
    ...rest,
    kind: status,
    state: null,
  }));
  return (
    <>
      <Problem error={error} />
      <ol class="timeline">
        {[...(imported ?? []), ...(data ?? [])].map((event, index) => (
          <li key={index}>
            <span class={`dot ${event.state ? TONES[event.state] : "gray"}`} />
            <strong>{label(event.kind)}</strong>
            {event.state && ` → ${event.state}`}{" "}
            <span class="faint">
              by {event.actor}, <Time at={event.at} />
            </span>
            {event.kind === "pr" ? (
              <Markdown text={event.note} />
            ) : (
              <p>
                <Sentence text={event.note} />
              </p>
            )}
          </li>
        ))}
      </ol>
    </>
  );
}
