import type { Shapes, Status } from "../api/types";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field } from "../components/Fields";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";
import { clock, moment, zone } from "../text/time";
import { dollars, percent, plural } from "../text/words";

/** What is expected to be done by the morning, and why no more. */
export function Tonight({ status }: { status: Status }) {
  const { tonight, reason } = status;
  if (!tonight.tasks) return null;
  return (
    <div>
      <h3>Tonight</h3>
      <p>{summaryOf(tonight)}</p>
      {!reason.includes(tonight.why) && (
        <p class="faint">
          <Sentence text={tonight.why} />
        </p>
      )}
    </div>
  );
}

function summaryOf({ done, tasks, until, cost }: Shapes["Tonight"]): string {
  const size =
    cost.share === null
      ? `${dollars(cost.usd)} at API prices`
      : `${percent(cost.share, cost.share < 0.01 ? 1 : 0)} of your week`;
  const about = `about ${size}${cost.guess ? " (a guess, until a task has finished)" : ""}`;
  if (done === null) return `${plural(tasks, "task")}, ${about}.`;
  return `${done} of ${plural(tasks, "task")} by ${clock(until)}${done ? `, ${about}` : ""}.`;
}

/** Gives spare work a share of the week, or takes it back. */
export function Spend({ status }: { status: Status }) {
  const app = useApp();
  const { allowance, billing, tonight } = status;
  if (billing === "api" || !app.offers("startAll")) return null;
  const takeBack = () => app.attempt(app.api.post("/api/spend", {}, { percent: 0 }));
  return (
    <>
      {allowance && (
        <p class="line">
          <span class="grow">
            Spare work may take {percent(allowance.left)} more of the week, until {moment(allowance.until)}.
          </span>
          <Button look="quiet" onClick={takeBack}>
            Take back
          </Button>
        </p>
      )}
      {tonight.tasks > 0 && (
        <Button onClick={() => app.dialog.set(<SpendDialog morning={tonight.until} />)}>Spend more</Button>
      )}
    </>
  );
}

function SpendDialog({ morning }: { morning: number }) {
  const app = useApp();
  const run = (form: FormData) =>
    app.commit(
      app.api.post(
        "/api/spend",
        {},
        {
          percent: Number(form.get("percent")),
          until: String(form.get("until")).trim() || morning,
          zone,
        },
      ),
      "Spare work may take that much more.",
    );
  return (
    <Dialog title="Spend more of the week" onClose={app.closeDialog} submit={{ label: "Spend", run }}>
      <p>Spare work may take this much from now on, even out of what is kept for you.</p>
      <div class="fields">
        <Field name="Percent of the week">
          <input name="percent" type="number" min="1" max="100" defaultValue="10" required />
        </Field>
        <Field name="Until">
          <input name="until" placeholder={moment(morning)} />
        </Field>
      </div>
    </Dialog>
  );
}
