import { type ComponentChildren, Fragment } from "preact";
import { useMemo } from "preact/hooks";
import { exactly } from "../components/Exact";
import { chunks, Windowed } from "../components/Windowed";
import { colourer } from "./colours";
import type { Span } from "./languages";
import { type Line, linesOfText, type Pair, paired } from "./lines";

export const LINE_HEIGHT = 20;
const ROWS_A_CHUNK = 25;

/** What lets a reader comment on the lines. */
export interface Margin {
  press(line: Line, extend: boolean): void;
  isMarked(line: Line): boolean;
  under(line: Line): ComponentChildren;
}

interface Props {
  path: string;
  lines: Line[];
  sideBySide?: boolean;
  margin?: Margin;
}

/** A file's text, with line numbers. */
export function Source({ path, text }: { path: string; text: string }) {
  return <Code path={path} lines={useMemo(() => linesOfText(text), [text])} />;
}

/** Lines in colour. Only those near the reader are drawn. */
export function Code({ path, lines, sideBySide, margin }: Props) {
  const spansOf = useMemo(() => colourer(lines, path), [lines, path]);
  const parts = useMemo(
    () => chunks(sideBySide ? paired(lines) : lines.map((line): Pair => [line, line]), ROWS_A_CHUNK),
    [lines, sideBySide],
  );
  return (
    <div class="code">
      {parts.map((pairs, index) => (
        <Windowed key={`${sideBySide} ${index}`} estimate={pairs.length * LINE_HEIGHT}>
          <Rows pairs={pairs} spansOf={spansOf} sideBySide={sideBySide} margin={margin} />
        </Windowed>
      ))}
    </div>
  );
}

interface RowsProps extends Pick<Props, "sideBySide" | "margin"> {
  pairs: Pair[];
  spansOf: (line: Line) => Span[];
}

function Rows({ pairs, spansOf, sideBySide, margin }: RowsProps) {
  const draw = (line: Line | undefined, numbers: ("before" | "after")[]) =>
    line ? (
      <div class={`code-line ${line.kind} ${margin?.isMarked(line) ? "marked" : ""}`}>
        {gutter(line, numbers, margin)}
        <span class="text">{spansOf(line).map(drawSpan)}</span>
      </div>
    ) : (
      <div class="code-line absent" />
    );
  return (
    <>
      {pairs.map(([left, right], at) => (
        <Fragment key={at}>
          {sideBySide && (left?.before || right?.after) ? (
            <div class="code-pair">
              {draw(left, ["before"])}
              {draw(right, ["after"])}
            </div>
          ) : (
            draw(left, sideBySide ? ["before"] : ["before", "after"])
          )}
          {left && margin?.under(left)}
          {right && right !== left && margin?.under(right)}
        </Fragment>
      ))}
    </>
  );
}

/** The numbers are drawn by the style sheet, so that they are never copied with the code. */
function gutter(line: Line, numbers: ("before" | "after")[], margin?: Margin) {
  const shown = Object.fromEntries(numbers.map((side) => [`data-${side}`, line[side] ?? ""]));
  if (!margin || !(line.before || line.after)) return <span class="gutter" {...shown} />;
  const isCopy = line.kind === "same" && !numbers.includes("after");
  if (isCopy) return <span class="gutter" {...shown} />;
  return (
    <button
      type="button"
      class="gutter"
      tabIndex={-1}
      data-row
      aria-label={`Comment on ${line.after ? `line ${line.after}` : `removed line ${line.before}`}`}
      onClick={(event) => margin.press(line, event.shiftKey)}
      {...shown}
    />
  );
}

function drawSpan({ text, kind, edited }: Span) {
  if (!kind && !edited) return exactly(text);
  return <span class={`${kind ? `is-${kind}` : ""} ${edited ? "edited" : ""}`}>{exactly(text)}</span>;
}
