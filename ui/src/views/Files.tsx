import { address } from "../api/client";
import { Source } from "../code/Code";
import { Select } from "../components/Fields";
import { Empty, Problem } from "../components/Notices";
import { PathButton } from "../components/PathButton";
import { Scroll } from "../components/Scroll";
import { OfTask } from "../shell/OfTask";
import { ViewBar } from "../shell/ViewBar";
import { useApp, useRoute } from "../state/app";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { useProjects } from "../state/projects";
import { bytes } from "../text/words";

type Root = { project: string } | { task: string };

const ICONS = { folder: "files", file: "file", closed: "warning" } as const;
const UNSHOWN = { image: "An image", binary: "A binary file", too_large: "Too large to show" };

export function Files() {
  const { router } = useApp();
  const { of, path = "", file } = useRoute();
  const projects = useProjects();
  const project = useFilter().filter.project ?? projects[0]?.[0];
  const root = of ? { task: of } : project && { project };
  const choose = (project: string) => router.go({ project, path: undefined, file: undefined });
  return (
    <>
      <ViewBar title="Files" />
      {root ? (
        <>
          <div class="bar">
            {of ? (
              <OfTask />
            ) : (
              <Select
                class="pick"
                aria-label="Project"
                options={projects}
                value={project ?? ""}
                onPick={choose}
              />
            )}
            <span class="mono faint clip">/{path}</span>
          </div>
          <div class="browser">
            <Folder root={root} path={path} />
            {file ? (
              <File key={file} root={root} path={file} />
            ) : (
              <Empty icon="file" title="Choose a file">
                <p>Files are read-only here. To see a task's workspace, open the task and choose Files.</p>
              </Empty>
            )}
          </div>
        </>
      ) : (
        <Empty icon="files" title="No project yet">
          <p>A folder can be read here once a task has been added for it.</p>
        </Empty>
      )}
    </>
  );
}

function Folder({ root, path }: { root: Root; path: string }) {
  const { router } = useApp();
  const { file } = useRoute();
  const { data, error } = useGet("/api/files", { ...root, path }, { entries: "task" in root });
  return (
    <nav class="scroll names" aria-label="Folder">
      <Problem error={error} />
      {path && (
        <PathButton
          icon="left"
          text="Up"
          onClick={() => router.go({ path: path.split("/").slice(0, -1).join("/") })}
        />
      )}
      {data?.entries.map((child) => (
        <PathButton
          key={child.name}
          icon={ICONS[child.type]}
          text={child.name}
          note={child.size === null ? "" : bytes(child.size)}
          current={child.path === file}
          onClick={() => router.go(child.type === "folder" ? { path: child.path } : { file: child.path })}
        />
      ))}
      {data?.truncated && <p class="nothing">There are more than can be listed.</p>}
    </nav>
  );
}

function File({ root, path }: { root: Root; path: string }) {
  // An image is loaded by its address, which only the dashboard's own login can do.
  const { chrome } = useApp().options;
  const { data, error } = useGet("/api/files/content", { ...root, path }, { entries: "task" in root });
  return (
    <Scroll class="viewer" label={path}>
      <h2 class="mono">{path}</h2>
      <Problem error={error} />
      {data?.kind === "text" && <Source path={path} text={data.text ?? ""} />}
      {data?.kind === "image" && chrome && (
        <img alt={path} src={address("/api/files/image", { ...root, path })} />
      )}
      {data && data.kind !== "text" && (
        <p class="nothing">
          {UNSHOWN[data.kind]}, {bytes(data.size)}.
        </p>
      )}
    </Scroll>
  );
}
