const LEAST_REST_MS = 100;

/**
 * Runs `work` at once, and never twice at a time. Calls that come meanwhile make one more run, after a
 * rest that grows with the time the work took, so a busy queue cannot swamp a slow server.
 */
export function paced(work: () => Promise<void>): () => void {
  let [busy, again] = [false, false];
  const run = async () => {
    again = busy;
    if (busy) return;
    busy = true;
    const began = performance.now();
    await work();
    const rest = Math.max(LEAST_REST_MS, performance.now() - began);
    setTimeout(() => {
      busy = false;
      if (again) run();
    }, rest);
  };
  return run;
}
