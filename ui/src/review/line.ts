import type { Filter, Shapes } from "../api/types";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import type { Route } from "../state/router";

const AT_A_TIME = 200;

const TO_REVIEW: Filter = { needs: "review", state: ["done"] };

export const toReview = (task: string): Route => ({ task, tab: "changes", review: "1", since: undefined });

/** The finished work that passes the reader's filters, in the order in which it would land: parents first. */
export function useReviewLine(): Shapes["ReviewRow"][] | undefined {
  const { filter } = useFilter();
  const all = useGet("/api/review", {}).data?.tasks;
  const wanted = useGet("/api/tasks", { ...filter, ...TO_REVIEW, limit: AT_A_TIME }).data?.tasks;
  const ids = new Set(wanted?.map(({ id }) => id));
  return wanted && all?.filter(({ id }) => ids.has(id));
}
