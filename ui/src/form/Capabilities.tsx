import type { Shapes } from "../api/types";
import { Tick } from "../components/Fields";
import { Fold } from "../components/Fold";
import { list } from "../text/words";
import type { Settings } from "./settings";

/** The capabilities that tell the levels apart, since a level's name says little. */
const VERBS = {
  read_files: "read",
  write_files: "edit",
  run_shell: "run commands",
  git_stage_commit: "commit",
  git_push: "push",
  net_full: "use the network",
  run_deploy_scripts: "deploy",
};

export function Capabilities(props: {
  choices: Shapes["Choices"];
  settings: Settings;
  onChange: (changes: Partial<Settings>) => void;
}) {
  const { choices, settings, onChange } = props;
  const ofLevel = choices.levels.find(({ name }) => name === settings.level)?.capabilities ?? [];
  const granted = [...ofLevel, ...list(settings.add_caps)].filter(
    (name) => !list(settings.remove_caps).includes(name),
  );
  const grant = (names: string[]) =>
    onChange({
      add_caps: names.filter((name) => !ofLevel.includes(name)).join(),
      remove_caps: ofLevel.filter((name) => !names.includes(name)).join(),
    });
  const verbs = Object.entries(VERBS).flatMap(([name, verb]) => (granted.includes(name) ? verb : []));
  const summary = (
    <p>
      What it may do <span class="faint">{verbs.length > 0 && `· ${verbs.join(", ")}`}</span>
    </p>
  );
  return (
    <Fold summary={summary}>
      {Object.entries(choices.capabilities).map(([name, text]) => (
        <Tick
          key={name}
          text={text}
          on={granted.includes(name)}
          onToggle={(on) => grant(on ? [...granted, name] : granted.filter((other) => other !== name))}
        />
      ))}
    </Fold>
  );
}
