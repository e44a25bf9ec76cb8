import { Button } from "../components/Button";
import { useApp, useRoute } from "../state/app";

/** Says that a view is limited to one task, and lifts the limit. */
export function OfTask() {
  const { router } = useApp();
  const { of } = useRoute();
  if (!of) return null;
  return (
    <Button icon="close" onClick={() => router.go({ of: undefined, path: undefined, file: undefined })}>
      Only task {of}
    </Button>
  );
}
