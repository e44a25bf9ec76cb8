import type { Shapes, Status } from "../api/types";
import { moment } from "../text/time";
import { dollars, percent } from "../text/words";

export function Meters({ plan }: { plan: Status | Shapes["Usage"] }) {
  if (plan.billing === "api") return <p>{dollars(plan.budget_left_usd ?? 0)} of today's budget is left.</p>;
  return (
    <>
      <Meter name="Five hours" window={plan.five_hour} />
      <Meter name="Week" window={plan.seven_day} />
    </>
  );
}

export function Meter({ name, window }: { name: string; window: Shapes["KeptWindow"] | null }) {
  const used = Math.min(1, window?.used ?? 0);
  const kept = Math.min(1 - used, window?.reserve ?? 0);
  return (
    <div class="stack tight">
      <p class="line">
        <strong class="grow">{name}</strong>
        <span class="note">{window?.resets_at && `Resets ${moment(window.resets_at)}`}</span>
      </p>
      <div class="meter" aria-hidden="true">
        <span class="used" style={{ width: percent(used) }} />
        <span class="kept" style={{ width: percent(kept) }} />
      </div>
      <p class="line note">
        <span class="grow">{window ? `${percent(used)} used` : "Unknown until the next reading"}</span>
        {kept > 0 && `${percent(kept)} kept for you`}
      </p>
    </div>
  );
}
