import type { ComponentChildren } from "preact";
import { useApp } from "../state/app";
import { useValue } from "../state/value";
import { Icon, type IconName } from "./Icon";
import { Sentence } from "./Sentence";

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children: ComponentChildren;
}) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Banner(props: {
  tone: "amber" | "red" | "gray";
  text: string;
  children?: ComponentChildren;
}) {
  return (
    <div class={`banner ${props.tone}`} role={props.tone === "red" ? "alert" : "status"}>
      <Icon name={props.tone === "gray" ? "info" : "warning"} />
      <p class="grow">
        <Sentence text={props.text} />
      </p>
      {props.children}
    </div>
  );
}

/** Why something could not be read. A lost connection is said once, by the shell, and not by every part. */
export function Problem({ error }: { error: Error | undefined }) {
  const connection = useValue(useApp().live.connection);
  const said = typeof connection !== "string" && connection.message === error?.message;
  return error && !said ? <Banner tone="red" text={error.message} /> : null;
}
