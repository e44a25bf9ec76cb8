import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  text: string;
  note?: string;
  current?: boolean;
  onClick: () => void;
}

/** A file or folder in a list of them. */
export function PathButton({ icon, text, note, current, onClick }: Props) {
  return (
    <button type="button" aria-current={current} data-row onClick={onClick}>
      <Icon name={icon} />
      <span class="grow clip">{text}</span>
      <span class="note">{note}</span>
    </button>
  );
}
