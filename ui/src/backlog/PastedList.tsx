import { useEffect, useState } from "preact/hooks";
import type { Shapes } from "../api/types";
import { Banner } from "../components/Notices";
import { type App, useApp } from "../state/app";
import { count, plural } from "../text/words";

const PAUSE_MS = 250;
const MOST_SHOWN = 100;

/** A text that opens with a box to tick, under any headings, is a list. One that only ends in some is a prompt. */
export function isChecklist(text: string): boolean {
  const [first = "", ...rest] = text.split("\n").filter((line) => line.trim() && !line.startsWith("#"));
  const hasBox = (line: string) => /^[-*+] \[[ xX]?\]/.test(line);
  return hasBox(first) && rest.some(hasBox);
}

export async function addList(app: App, list: Shapes["NewBatch"]): Promise<void> {
  const { items } = await app.api.post("/api/batches", {}, list);
  const added = items.filter((item) => item.new).length;
  if (!added)
    throw new Error(items.length ? "All of these were added before." : "The list has no open item.");
  app.toast.set({ text: `Added ${plural(added, "task")}.` });
}

/** What the server makes of the list, as it is typed. */
export function ListPreview({ list }: { list: Shapes["NewBatch"] }) {
  const { api } = useApp();
  const [read, setRead] = useState<Shapes["Batch"] | Error>();
  const body = JSON.stringify({ ...list, preview: true });
  useEffect(() => {
    let current = true;
    const show = (reply: Shapes["Batch"] | Error) => current && setRead(reply);
    const ask = () => api.post("/api/batches", {}, JSON.parse(body)).then(show, show);
    const timer = setTimeout(ask, PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [api, body]);

  if (!read) return null;
  if (read instanceof Error) return <Banner tone="red" text={read.message} />;
  const fresh = read.items.filter((item) => item.new);
  const old = read.items.length - fresh.length;
  const facts = [
    `${plural(fresh.length, "new task")}${read.estimate ? `: ${read.estimate}` : ""}.`,
    old > 0 && `${count(old)} added before.`,
    ...read.notes,
  ];
  return (
    <section class="stack tight" aria-label="Tasks in the list">
      <p class="faint" aria-live="polite">
        {facts.filter(Boolean).join(" ")}
      </p>
      {fresh.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        <ol class="panel pasted" tabIndex={0}>
          {fresh.slice(0, MOST_SHOWN).map(({ place, dir, title, level }) => (
            <li key={place + dir}>
              {title} {level !== (list.level ?? fresh[0]?.level) && <span class="faint">{level}</span>}
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}
