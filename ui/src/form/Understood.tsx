import { useEffect, useState } from "preact/hooks";
import type { Shapes } from "../api/types";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";
import { dayAndTime, zone } from "../text/time";

const TYPING_MS = 300;

/** Says what the server takes a typed time and repeat to mean, before anything is booked. */
export function Understood({ due = "", every = "" }: { due?: string; every?: string }) {
  const { api } = useApp();
  const [said, say] = useState<{ text: string; tone: string }>();
  useEffect(() => {
    if (!(due + every).trim()) return say(undefined);
    let wanted = true;
    const timer = setTimeout(async () => {
      const reply = await api.get("/api/schedule", { due, every, zone }).then(
        (schedule) => ({ text: inWords(schedule), tone: "" }),
        (error: Error) => ({ text: error.message, tone: "amber" }),
      );
      if (wanted) say(reply);
    }, TYPING_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [api, due, every]);
  return (
    <p class={`understood ${said?.tone}`} role="status">
      <Sentence text={said?.text ?? ""} />
    </p>
  );
}

/** A repeat, with the zone that it keeps if that is not the reader's. */
export function repeatInWords({ repeat, zone: kept }: Pick<Shapes["Schedule"], "repeat" | "zone">) {
  return repeat && (kept && kept !== zone ? `${repeat}, ${kept} time` : repeat);
}

function inWords(schedule: Shapes["Schedule"]): string {
  const times = schedule.next.map(dayAndTime).join("; ");
  return schedule.repeat ? `${repeatInWords(schedule)}. Next: ${times}.` : `Due ${times}.`;
}
