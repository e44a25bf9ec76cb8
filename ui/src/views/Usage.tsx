import { useMemo } from "preact/hooks";
import type { Shapes } from "../api/types";
import { Meter, Meters } from "../capacity/Meters";
import { RANGES, type Range, sharesOf, windowsOf } from "../capacity/series";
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
import { label, percent } from "../text/words";

type Usage = Shapes["Usage"];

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
