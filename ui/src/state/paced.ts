const LEAST_REST_MS = 100;

/**
 * Runs `work` soon, and never twice at a time. Calls that come meanwhile make one more run, after a rest
 * that grows with the time the work took, so a busy queue cannot swamp a slow server.
 */
export function paced(work: () => Promise<void>): () => void {
  let [busy, wanted] = [false, false];
  const drain = async () => {
    while (wanted) {
      wanted = false;
      const began = performance.now();
      await work();
      await new Promise((resume) => setTimeout(resume, Math.max(LEAST_REST_MS, performance.now() - began)));
    }
    busy = false;
  };
  return () => {
    wanted = true;
    if (!busy) queueMicrotask(drain);
    busy = true;
  };
}
