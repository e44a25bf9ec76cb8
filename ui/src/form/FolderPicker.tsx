import { useId, useState } from "preact/hooks";
import { Button } from "../components/Button";
import { Field } from "../components/Fields";
import { Problem } from "../components/Notices";
import { PathButton } from "../components/PathButton";
import { useApp } from "../state/app";
import { useGet } from "../state/get";

interface Props {
  value: string;
  known?: string[];
  onPick: (path: string) => void;
}

export function FolderPicker({ value, known = [], onPick }: Props) {
  const app = useApp();
  const suggestions = useId();
  const [browsed, setBrowsed] = useState<string>();
  const enter = (path: string) => {
    setBrowsed(path);
    onPick(path);
  };
  return (
    <>
      <div class="line picker">
        <Field name="Folder">
          <input
            required
            list={suggestions}
            placeholder="~/code/shop"
            value={value}
            onInput={(event) => onPick(event.currentTarget.value)}
          />
        </Field>
        {app.offers("browse") && (
          <Button
            icon="files"
            aria-expanded={browsed !== undefined}
            onClick={() => setBrowsed(browsed === undefined ? value : undefined)}
          >
            Browse
          </Button>
        )}
      </div>
      <datalist id={suggestions}>
        {known.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
      {browsed !== undefined && <Folders path={browsed} onEnter={enter} />}
    </>
  );
}

function Folders({ path, onEnter }: { path: string; onEnter: (path: string) => void }) {
  const { data, error } = useGet("/api/folders", { path }, { frozen: true, keep: true });
  const parent = error ? "~" : data?.parent;
  return (
    <>
      <Problem error={error} />
      <div class="panel names folders">
        {parent && (
          <PathButton icon="left" text={error ? "Home folder" : "Up"} onClick={() => onEnter(parent)} />
        )}
        {data?.folders.map((name) => (
          <PathButton
            key={name}
            icon="files"
            text={name}
            onClick={() => onEnter(`${data.path.replace(/\/$/, "")}/${name}`)}
          />
        ))}
        {data?.truncated && <p class="nothing">There are more. Type the path.</p>}
      </div>
    </>
  );
}
