import { moment } from "../text/time";

const MARKUP = /(`[^`]+`|\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)/;

/** A sentence from the server. It may have `code`, and times in UTC, which are shown on the reader's clock. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split(MARKUP).map((part, index) => (index % 2 ? marked(part) : part))}</>;
}

function marked(part: string) {
  if (part.startsWith("`")) return <code>{part.slice(1, -1)}</code>;
  const at = Date.parse(part) / 1000;
  if (Number.isNaN(at)) return part;
  return (
    <time dateTime={part} title={part}>
      {moment(at)}
    </time>
  );
}
