import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { useApp } from "../state/app";
import { useValue } from "../state/value";
import { clock, moment, shortDate } from "../text/time";
import { percent } from "../text/words";

const HEIGHT = 200;

interface Series {
  name: string;
  tone: string;
  /** Shares, from 0 to 1. */
  values: (number | null)[];
  dashed?: boolean;
}

interface Props {
  title: string;
  times: number[];
  series: Series[];
  /** Stacked bars, in place of lines. */
  bars?: boolean;
}

export function Chart({ title, times, series, bars = false }: Props) {
  const figure = useRef<HTMLElement>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const theme = useValue(useApp().theme);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a canvas does not follow the theme by itself.
  useEffect(() => {
    const box = figure.current?.querySelector<HTMLElement>(".plot");
    if (!figure.current || !box) return;
    const plot = draw(figure.current, box, { title, times, series, bars }, setPointed);
    const resizing = new ResizeObserver(() => plot.setSize({ width: box.clientWidth, height: HEIGHT }));
    resizing.observe(box);
    return () => {
      resizing.disconnect();
      plot.destroy();
    };
  }, [title, times, series, bars, theme]);

  const at = pointed === null ? undefined : times[pointed];
  return (
    <figure ref={figure} class="panel chart stack tight">
      <figcaption class="line wrap">
        <h2 class="grow">{title}</h2>
        <span class="note">{at && moment(at)}</span>
        {series.map(({ name, tone, values }) => {
          const value = values[pointed ?? -1];
          return (
            <span key={name} class="line note">
              <span class={`swatch ${tone}`} />
              {name} {typeof value === "number" && percent(value, 1)}
            </span>
          );
        })}
      </figcaption>
      <div class="plot faint" role="img" aria-label={title} />
    </figure>
  );
}

function draw(
  figure: HTMLElement,
  box: HTMLElement,
  { times, series, bars }: Props,
  onPoint: (index: number | null) => void,
): uPlot {
  const colours = [...figure.querySelectorAll(".swatch")].map((swatch) => getComputedStyle(swatch).color);
  const { color, fontFamily } = getComputedStyle(box);
  const axis = { stroke: color, font: `11px ${fontFamily}`, ticks: { show: false } };
  const grid = { stroke: getComputedStyle(figure).borderTopColor, width: 1 };
  const half = bars ? ((times[1] ?? 0) - (times[0] ?? 0)) / 2 : 0;
  // A stack is drawn as running totals, the tallest first.
  const totalTo = (last: number) =>
    times.map((_, at) => series.slice(0, last + 1).reduce((sum, { values }) => sum + (values[at] ?? 0), 0));
  const layers = series
    .map((each, index) => ({ ...each, colour: colours[index], values: bars ? totalTo(index) : each.values }))
    .reverse();
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
    scales: {
      x: { range: (_, first, last) => [first - half, last + half] },
      y: { range: (_, __, most) => [0, Math.max(bars ? 0.01 : 1, most)] },
    },
    axes: [
      { ...axis, grid: { show: false }, space: 80, size: 26, values: (_, ticks) => ticks.map(tickName) },
      { ...axis, grid, size: 44, values: (_, ticks) => ticks.map((tick) => percent(tick, 1)) },
    ],
    series: [
      {},
      ...layers.map(({ colour, dashed }) => ({
        stroke: colour,
        points: { show: false },
        ...(bars
          ? { fill: colour, width: 0, paths: uPlot.paths.bars?.({ size: [0.7, 40] }) }
          : { width: 1.5, spanGaps: true, dash: dashed ? [4, 4] : undefined }),
      })),
    ],
  };
  return new uPlot(options, [times, ...layers.map(({ values }) => values)], box);
}

function tickName(at: number): string {
  return new Date(at * 1000).getHours() ? clock(at) : shortDate(at);
}
