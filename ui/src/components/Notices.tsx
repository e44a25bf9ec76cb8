import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./Icon";
import { Sentence } from "./Markdown";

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

/** The server's own words for what went wrong. */
export function Problem({ error }: { error: Error | undefined }) {
  return error ? <Banner tone="red" text={error.message} /> : null;
}
