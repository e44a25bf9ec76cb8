import type { ComponentChildren, SelectHTMLAttributes } from "preact";
import { label } from "../text/words";

export function Field({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children.
    <label class="field">
      <span>{name}</span>
      {children}
    </label>
  );
}

/** Values with their texts. */
export type Options = readonly (readonly [value: string, text: string])[];

export function labelled(values: readonly string[]): Options {
  return values.map((value) => [value, label(value)]);
}

interface SelectProps extends Pick<SelectHTMLAttributes<HTMLSelectElement>, "aria-label" | "class"> {
  options: Options;
  value: string;
  onPick: (value: string) => void;
}

export function Select({ options, value, onPick, ...rest }: SelectProps) {
  const known = options.some(([each]) => each === value);
  return (
    <select value={value} onChange={(event) => onPick(event.currentTarget.value)} {...rest}>
      {[...options, ...(known ? [] : [[value, value]])].map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Tick({ text, on, onToggle }: { text: string; on: boolean; onToggle: (on: boolean) => void }) {
  return (
    <label class="line tick">
      <input type="checkbox" checked={on} onChange={() => onToggle(!on)} />
      {text}
    </label>
  );
}
