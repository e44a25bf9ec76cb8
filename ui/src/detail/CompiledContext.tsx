import { Problem } from "../components/Notices";
import { useGet } from "../state/get";

export function CompiledContext({ id }: { id: string }) {
  const { data, error } = useGet("/api/tasks/{id}/context", { id }, { about: id });
  return (
    <>
      <p class="faint">What the agent would be told if the task started now.</p>
      <Problem error={error} />
      {data && <pre class="panel report">{data.context}</pre>}
    </>
  );
}
