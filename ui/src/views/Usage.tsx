import { useMemo } from "preact/hooks";
import type { Shapes } from "../api/types";
import { Meters } from "../capacity/Meters";
import { forecastOf, RANGES, type Range, sharesOf, windowsOf } from "../capacity/series";
import { Button } from "../components/Button";
import { Chart } from "../components/Chart";
import { Banner, Empty, Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Sentence } from "../components/Sentence";
import { Tabs } from "../components/Tabs";
import { Time } from "../components/Time";
import { ViewBar } from "../shell/ViewBar";
import { useApp, useRoute } from "../state/app";
import { useGet } from "../state/get";
import { QUEUE } from "../state/live";
import { moment } from "../text/time";
import { percent } from "../text/words";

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
  const { holds, tonight, week_usd } = usage;
  return (
    <>
      {holds.map(({ kind, model, detail, until }) => (
        <Banner
          key={`${kind} ${model}`}
          tone="amber"
          text={`${detail}${until ? ` The hold ends ${moment(until)}.` : ""}`}
        />
      ))}
      <div class="figures">
        <Meters plan={usage} />
      </div>
      <p class="faint">
        <Sentence text={tonight.why} />{" "}
        {week_usd &&
          `A whole week is taken to be worth about $${Number(week_usd.toPrecision(2))} at API prices.`}
      </p>
    </>
  );
}

function Shares({ usage, name }: { usage: Usage; name: string }) {
  const sum = (who: "you" | "agents") => usage.past.reduce((total, each) => total + each[who], 0);
  const shares = {
    [`You, this past ${name}`]: sum("you"),
    [`Agents, this past ${name}`]: sum("agents"),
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
  const forecast = useMemo(() => forecastOf(usage), [usage]);
  return (
    <>
      <Chart bars title={`Share of the week used every ${range.each}`} {...shares} />
      <Chart title="Your use against the forecast" {...forecast} />
      <Chart title="How full the windows were" {...windows} />
    </>
  );
}
