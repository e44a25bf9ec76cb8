import type { Shapes } from "../api/types";
import { DAY, HOUR, now, seconds } from "../text/time";
import { nameOf } from "./Meters";

type Usage = Shapes["Usage"];

export const RANGES = {
  day: { days: 1, step: HOUR, each: "hour" },
  week: { days: 7, step: 3 * HOUR, each: "three hours" },
  month: { days: 30, step: DAY, each: "day" },
};
export type Range = (typeof RANGES)["day"];

/** The forecast runs to the weekly reset, but never further ahead than the range looks back. */
function ahead({ forecast }: Usage, { days }: Range) {
  return forecast.filter(({ start }) => start < now() + days * DAY);
}

export function sharesOf(usage: Usage, range: Range) {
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
      { name: "You", tone: "yours", values: summed(usage.past.map((hour) => [hour.start, hour.you])) },
      { name: "Agents", tone: "theirs", values: summed(usage.past.map((hour) => [hour.start, hour.agents])) },
      {
        name: "You, expected",
        tone: "expected",
        values: summed(forecast.map((each) => [each.start, each.share])),
      },
    ],
  };
}

function runningTotals(shares: number[], start = 0): number[] {
  let total = start;
  return shares.map((share) => {
    total += share;
    return total;
  });
}

/** The user's own use so far, against what had been forecast for the same hours. */
export function forecastOf({ past }: Usage) {
  return {
    times: past.map(({ start }) => start + HOUR),
    series: [
      { name: "You", tone: "yours", values: runningTotals(past.map(({ you }) => you)) },
      {
        name: "Forecast",
        tone: "expected",
        dashed: true,
        values: runningTotals(past.map(({ expected }) => expected)),
      },
    ],
  };
}

const TONES: Record<string, string> = { seven_day: "yours", five_hour: "theirs" };

export function windowsOf(usage: Usage, range: Range) {
  const { history, windows, seven_day } = usage;
  const forecast = seven_day ? ahead(usage, range) : [];
  const projected = runningTotals(
    forecast.map(({ share }) => share),
    seven_day?.used,
  );
  return {
    times: [...history.map(({ at }) => at), ...forecast.map(({ end }) => end)],
    series: [
      ...windows.map((window) => ({
        name: nameOf(window),
        tone: TONES[window.name] ?? "other",
        values: [...history.map((each) => each.windows[window.name] ?? null), ...forecast.map(() => null)],
      })),
      {
        name: "Week, with your expected use",
        tone: "expected",
        dashed: true,
        values: [...history.map(() => null), ...projected],
      },
    ],
  };
}
