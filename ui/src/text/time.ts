/** Times are Unix seconds, shown in the reader's zone and locale. */
export const HOUR = 3600;
export const DAY = 24 * HOUR;
/** Goes with every request in which words or a day must be read as the reader means them. */
export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const formatter = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (at: number) => format.format(at * 1000);
};

export const clock = formatter({ hour: "numeric", minute: "2-digit" });
export const exactClock = formatter({
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});
export const weekday = formatter({ weekday: "short" });
export const shortDate = formatter({ month: "short", day: "numeric" });
export const monthName = formatter({ month: "long", year: "numeric" });
export const fullTime = formatter({ dateStyle: "medium", timeStyle: "short" });
export const dayAndTime = formatter({
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const now = () => Date.now() / 1000;
export const seconds = (date: Date) => date.getTime() / 1000;

/** "2027-01-31", in local time. */
export function dayOf(at: number): string {
  const date = new Date(at * 1000);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

export function duration(span: number): string {
  const minutes = Math.round(span / 60);
  if (span < 59.5) return `${Math.round(span)}s`;
  if (minutes < 60) return `${minutes}m`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function relative(at: number): string {
  const span = Math.abs(at - now());
  if (span < 60) return "just now";
  if (span > 7 * DAY) return shortDate(at);
  const [unit, size] = span < HOUR ? ["m", 60] : span < DAY ? ["h", HOUR] : ["d", DAY];
  const amount = `${Math.floor(span / size)}${unit}`;
  return at > now() ? `in ${amount}` : `${amount} ago`;
}

/** The time alone today, with the weekday within a week, and else with the date. */
export function moment(at: number): string {
  if (dayOf(at) === dayOf(now())) return clock(at);
  return `${Math.abs(at - now()) < 6 * DAY ? weekday(at) : shortDate(at)} ${clock(at)}`;
}
