import type { Shapes, Status } from "../api/types";
import { moment } from "../text/time";
import { dollars, label, percent } from "../text/words";

type Window = Shapes["Window"];

const NAMES: Record<string, string> = { five_hour: "Five hours", seven_day: "Week" };

export const nameOf = ({ name, title }: Window) => NAMES[name] ?? label(title);

/** A meter for each window that the plan has. */
export function Meters({ plan }: { plan: Status | Shapes["Usage"] }) {
  if (plan.billing === "api") return <p>{dollars(plan.budget_left_usd ?? 0)} of today's budget is left.</p>;
  return (
    <>
      {plan.windows.map((window) => (
        <Meter key={window.name} window={window} />
      ))}
    </>
  );
}

function Meter({ window }: { window: Window }) {
  const { current, resets_at } = window;
  const used = current ? Math.min(1, window.used) : 0;
  const kept = current ? Math.min(1 - used, window.reserve ?? 0) : 0;
  return (
    <div class="stack tight">
      <p class="line">
        <strong class="grow">{nameOf(window)}</strong>
        <span class="note">{current && resets_at && `Resets ${moment(resets_at)}`}</span>
      </p>
      <div class="meter" aria-hidden="true">
        <span class="used" style={{ width: percent(used) }} />
        <span class="kept" style={{ width: percent(kept) }} />
      </div>
      <p class="line note">
        <span class="grow">{current ? `${percent(used)} used` : "Unknown until the next reading"}</span>
        {kept > 0 && `${percent(kept)} kept for you`}
      </p>
    </div>
  );
}
