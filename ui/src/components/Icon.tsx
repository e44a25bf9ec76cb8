const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";

/** Strokes on a grid of 16. */
const PATHS = {
  home: "M2.5 7 8 2.5 13.5 7v6.5h-3.75v-4h-3.5v4H2.5z",
  list: "M5.5 4h8M5.5 8h8M5.5 12h8M2.5 4h.01M2.5 8h.01M2.5 12h.01",
  board: "M2.5 2.5h4.25v11H2.5zM9.25 2.5h4.25v7H9.25z",
  cards: "M2.5 2.5h4.25v4.25H2.5zM9.25 2.5h4.25v4.25H9.25zM2.5 9.25h4.25v4.25H2.5zM9.25 9.25h4.25v4.25H9.25z",
  calendar: "M2.5 3.5h11v10h-11zM2.5 6.75h11M5.5 2v2.5M10.5 2v2.5",
  usage: "M3 13.5v-4M6.33 13.5v-8M9.67 13.5V8M13 13.5v-11",
  logs: "m3 4.5 3.5 3.5L3 11.5M8.5 12h4.5",
  files: "M2 3.5h4.25l1.5 1.75H14v7.25H2z",
  memory: "M4 2.5h8v11l-4-3-4 3z",
  file: "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5",
  plus: "M8 3v10M3 8h10",
  close: "m4 4 8 8M12 4l-8 8",
  check: "m3 8.5 3.25 3.25L13 4.5",
  left: "M10 3.5 5.5 8l4.5 4.5",
  right: "M6 3.5 10.5 8 6 12.5",
  more: "M3 7.5v1h.5v-1zM7.75 7.5v1h.5v-1zM12.5 7.5v1h.5v-1z",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zm3.25 7.75 3.25 3.25",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  refresh: "M13 6.5A5.2 5.2 0 1 0 13 10M13.5 2.75V6.5H9.75",
  theme: `${RING}M8 2v12M8 5l3-2M8 8l5-3M8 11l6-3`,
  keys: "M1.75 4h12.5v8H1.75zM4.5 6.75h.01M8 6.75h.01M11.5 6.75h.01M5.5 9.5h5",
  leave: "M6.5 2.5H3v11h3.5M7 8h6.5M11 5.5 13.5 8 11 10.5",
  repeat: "M3 7.5V5h10l-2-2M13 8.5V11H3l2 2",
  warning: "M8 2.5 14 13H2zM8 6.75v2.75M8 11.25h.01",
  info: `${RING}M8 7.5V11M8 5.25h.01`,
  logo: `${RING}M8 8V5a3 3 0 0 1 3 3z`,
  proposed: `${RING}M6.4 6.6a1.6 1.6 0 1 1 1.6 1.7M8 10.75h.01`,
  pending: RING,
  running: `${RING}M8 5a3 3 0 0 1 0 6zM9.25 6v4`,
  unfinished: `${RING}M8 5v3.5M8 10.75h.01`,
  done: `${RING}M5.5 8.25 7.25 10l3.25-3.75`,
  failed: `${RING}M6 6l4 4M10 6l-4 4`,
  cancelled: `${RING}M5.5 8h5`,
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
