import type { ComponentChildren } from "preact";
import { useApp } from "../state/app";
import type { Route } from "../state/router";

interface Props {
  label: string;
  /** The part of the route that holds the choice. */
  name: keyof Route;
  chosen: string;
  choices: Record<string, ComponentChildren>;
  look?: "tabs" | "segments";
}

export function Tabs({ label, name, chosen, choices, look = "segments" }: Props) {
  const { router } = useApp();
  return (
    <nav class={look} aria-label={label}>
      {Object.entries(choices).map(
        ([value, text]) =>
          text && (
            <button
              key={value}
              type="button"
              value={value}
              aria-current={value === chosen}
              onClick={() => router.go({ [name]: value }, "replace")}
            >
              {text}
            </button>
          ),
      )}
    </nav>
  );
}
