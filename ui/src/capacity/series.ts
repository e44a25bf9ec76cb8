import type { Shapes } from "../api/types";
import { DAY, HOUR, now, seconds } from "../text/time";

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

export function windowsOf(usage: Usage, range: Range) {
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
