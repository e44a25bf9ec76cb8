import { useState } from "preact/hooks";
import type { Shapes } from "../api/types";
import { Button } from "../components/Button";
import { Icon } from "../components/Icon";
import { Link } from "../components/Link";
import { Menu } from "../components/Menu";
import { Banner, Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Reschedule } from "../form/Reschedule";
import { FilterBar } from "../shell/FilterBar";
import { ViewBar } from "../shell/ViewBar";
import { useApp, useRoute } from "../state/app";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { toTask } from "../state/router";
import { TONES } from "../tasks/states";
import { clock, dayAndTime, dayOf, monthName, now, seconds, weekday, zone } from "../text/time";

type Occurrence = Shapes["Occurrence"];

const SHOWN_A_DAY = 3;

export function Calendar() {
  const { router } = useApp();
  const { filter, states } = useFilter();
  const asked = new Date(`${useRoute().date}T12:00`);
  const shown = Number.isNaN(asked.getTime()) ? new Date() : asked;
  const dayAt = (date: number, monthsOn = 0) =>
    new Date(shown.getFullYear(), shown.getMonth() + monthsOn, date);

  // Whole weeks, from Monday.
  const lead = (dayAt(1).getDay() + 6) % 7;
  const length = Math.ceil((lead + dayAt(0, 1).getDate()) / 7) * 7;
  const days = Array.from({ length }, (_, index) => dayAt(1 - lead + index));
  const span = { start: seconds(dayAt(1 - lead)), end: seconds(dayAt(1 - lead + length)) };
  const { data, error } = useGet(
    "/api/calendar",
    { ...filter, state: states, ...span, zone },
    { keep: true },
  );
  const occurrences = data?.occurrences ?? [];
  const turn = (months: number) => router.go({ date: dayOf(seconds(dayAt(1, months))) });
  return (
    <>
      <ViewBar title="Calendar" />
      <FilterBar>
        <h2 aria-live="polite">{monthName(seconds(shown))}</h2>
        <Button icon="left" label="Previous month" shortcut="[" onClick={() => turn(-1)} />
        <Button onClick={() => router.go({ date: undefined })}>Today</Button>
        <Button icon="right" label="Next month" shortcut="]" onClick={() => turn(1)} />
      </FilterBar>
      <Problem error={error} />
      {data?.truncated && <Banner tone="amber" text="There is more than fits. Narrow it with a filter." />}
      {data && !occurrences.some(({ task_id }) => task_id) && (
        <p class="bar faint">No task is due this month. Give one a "Not before" time, or let it repeat.</p>
      )}
      <Scroll label="Month">
        <div class="month">
          {days.map((day) => (
            <Day
              key={seconds(day)}
              day={day}
              outside={day.getMonth() !== shown.getMonth()}
              occurrences={occurrences.filter(({ at }) => dayOf(at) === dayOf(seconds(day)))}
            />
          ))}
        </div>
      </Scroll>
    </>
  );
}

function Day({ day, outside, occurrences }: { day: Date; outside: boolean; occurrences: Occurrence[] }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? occurrences : occurrences.slice(0, SHOWN_A_DAY);
  return (
    <div
      class={`day ${outside ? "outside" : ""} ${occurrences.length ? "" : "free"}`}
      aria-current={dayOf(seconds(day)) === dayOf(now()) ? "date" : undefined}
    >
      <h3>
        {weekday(seconds(day))} {day.getDate()}
      </h3>
      {shown.map((each) => (
        <Occurrence key={`${each.kind} ${each.task_id} ${each.at}`} {...each} />
      ))}
      {shown.length < occurrences.length && (
        <Button look="quiet" onClick={() => setWhole(true)}>
          {occurrences.length - shown.length} more
        </Button>
      )}
    </div>
  );
}

function Occurrence(occurrence: Occurrence) {
  const { at, title, task_id, state, repeat, folded } = occurrence;
  const content = (
    <>
      <span class="line" title={repeat ?? undefined}>
        {folded ? `From ${clock(at)}` : clock(at)} {repeat && <Icon name="repeat" />}{" "}
        {state !== "pending" && state}
      </span>
      <span class="clip" title={title}>
        {title}
      </span>
    </>
  );
  if (!task_id || !state) return <div class="occurrence gray">{content}</div>;
  return (
    <div class={`occurrence ${state === "pending" ? "accent" : TONES[state]}`}>
      <Link row to={toTask(task_id)}>
        {content}
      </Link>
      {state === "pending" && !folded && <Changing id={task_id} {...occurrence} />}
    </div>
  );
}

/** Moves or skips this one time. The rest of a series stays as it is. */
function Changing({ id, at, title, repeat }: Occurrence & { id: string }) {
  const app = useApp();
  const move = {
    label: "Move this time",
    run: () => app.dialog.set(<Reschedule id={id} at={at} title={title} />),
  };
  const skip = {
    label: "Skip this time",
    run: () =>
      app.attempt(
        app.api.post("/api/tasks/{id}/occurrence", { id }, { at, to: null }),
        `Task ${id} skips ${dayAndTime(at)}.`,
      ),
  };
  if (!app.offers("edit")) return null;
  return <Menu label={`Change ${title}, ${dayAndTime(at)}`} items={repeat ? [move, skip] : [move]} />;
}
