import { useMemo } from "preact/hooks";
import type { Shapes } from "../api/types";
import { Button } from "../components/Button";
import { Chart } from "../components/Chart";
import { Banner, Empty, Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Tabs } from "../components/Tabs";
import { Time } from "../components/Time";
import { ViewBar } from "../shell/ViewBar";
import { useApp, useRoute } from "../state/app";
import { useGet } from "../state/get";
import { QUEUE } from "../state/live";
import { DAY, HOUR, now, seconds } from "../text/time";
import { label, percent } from "../text/words";
import { Meter, Meters } from "./Capacity";

type Usage = Shapes["Usage"];

const RANGES = {
  day: { days: 1, step: HOUR, each: "hour" },
  week: { days: 7, step: 3 * HOUR, each: "three hours" },
  month: { days: 30, step: DAY, each: "day" },
};
type Range = (typeof RANGES)["day"];

export function Usage() {
  const app = useApp();
  const check = () => app.attempt(app.api.post("/api/usage/check", {}), "Asked for a fresh reading.");
  const { range: asked } = useRoute();
  const name = asked === "day" || asked === "month" ? asked : "week";
  const { data, error } = useGet("/api/usage", { days: RANGES[name].days }, { about: QUEUE });
  return (
    <>
      <ViewBar title="Usage" />
      <div class="bar">
        <Tabs
          label="Range"
          name="range"
          chosen={name}
          choices={{ day: "Day", week: "Week", month: "Month" }}
        />
        <span class="line end grow note">
          {data?.read_at && (
            <span>
              Read <Time at={data.read_at} />
            </span>
          )}
        </span>
        <Button title="This may take one minimal request" onClick={check}>
          Check now
        </Button>
      </div>
      <Scroll label="Usage" class="padded">
        <div class="reading stack">
          <Problem error={error} />
          {data?.history.some(({ source }) => source === "sample") && (
            <Banner tone="gray" text="This history is sample data, made up for the demo." />
          )}
          {data && <Windows usage={data} />}
          {data && data.history.length > 0 && <Shares usage={data} name={name} />}
          {data && (data.history.length ? <Charts usage={data} range={RANGES[name]} /> : <NoReadings />)}
        </div>
      </Scroll>
    </>
  );
}

function NoReadings() {
  return (
    <Empty icon="usage" title="No readings yet">
      <p>Claude Code reports the plan's usage whenever it runs. The first task will start this history.</p>
    </Empty>
  );
}

function Windows({ usage }: { usage: Usage }) {
  return (
    <div class="figures">
      <Meters plan={usage} />
      {Object.entries(usage.models).map(([family, window]) => (
        <Meter key={family} name={`${label(family)} week`} window={{ ...window, reserve: null }} />
      ))}
    </div>
  );
}

function Shares({ usage, name }: { usage: Usage; name: string }) {
  const sum = (who: "by_user" | "by_agents") => usage.history.reduce((total, each) => total + each[who], 0);
  const shares = {
    [`You, this past ${name}`]: sum("by_user"),
    [`Agents, this past ${name}`]: sum("by_agents"),
    "You, expected until the reset": usage.forecast.reduce((total, { share }) => total + share, 0),
  };
  return (
    <dl class="figures">
      {Object.entries(shares).map(([text, share]) => (
        <div key={text}>
          <dt class="faint">{text}</dt>
          <dd>
            <span class="figure">{percent(share)}</span> <span class="note">of a week's allowance</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Charts({ usage, range }: { usage: Usage; range: Range }) {
  const shares = useMemo(() => sharesOf(usage, range), [usage, range]);
  const windows = useMemo(() => windowsOf(usage, range), [usage, range]);
  return (
    <>
      <Chart bars title={`Share of the week used every ${range.each}`} {...shares} />
      <Chart title="How full the windows were" {...windows} />
    </>
  );
}

/** The forecast runs to the weekly reset, but never further ahead than the range looks back. */
function ahead({ forecast }: Usage, { days }: Range) {
  return forecast.filter(({ start }) => start < now() + days * DAY);
}

function sharesOf(usage: Usage, range: Range) {
  const { days, step } = range;
  const forecast = ahead(usage, range);
  const midnight = seconds(new Date(new Date().setHours(0, 0, 0, 0)));
  const bucket = (at: number) => Math.floor((at - midnight) / step);
  const first = bucket(now() - days * DAY);
  const length = bucket(forecast.at(-1)?.start ?? now()) - first + 1;
  const summed = (shares: [at: number, share: number][]) => {
    const sums = new Map<number, number>();
    for (const [at, share] of shares) sums.set(bucket(at), (sums.get(bucket(at)) ?? 0) + share);
    return Array.from({ length }, (_, index) => sums.get(first + index) ?? null);
  };
  return {
    times: Array.from({ length }, (_, index) => midnight + (first + index) * step),
    series: [
      { name: "You", tone: "yours", values: summed(usage.history.map((each) => [each.at, each.by_user])) },
      {
        name: "Agents",
        tone: "theirs",
        values: summed(usage.history.map((each) => [each.at, each.by_agents])),
      },
      {
        name: "You, expected",
        tone: "expected",
        values: summed(forecast.map((each) => [each.start, each.share])),
      },
    ],
  };
}

function windowsOf(usage: Usage, range: Range) {
  const { history, seven_day } = usage;
  const forecast = seven_day ? ahead(usage, range) : [];
  let expected = seven_day?.used ?? 0;
  const projected = forecast.map(({ share }) => {
    expected += share;
    return expected;
  });
  const past = (name: "five_hour" | "seven_day") => [
    ...history.map((each) => each[name]),
    ...forecast.map(() => null),
  ];
  return {
    times: [...history.map(({ at }) => at), ...forecast.map(({ end }) => end)],
    series: [
      { name: "Week", tone: "yours", values: past("seven_day") },
      { name: "Five hours", tone: "theirs", values: past("five_hour") },
      {
        name: "Week, with your expected use",
        tone: "expected",
        dashed: true,
        values: [...history.map(() => null), ...projected],
      },
    ],
  };
}
