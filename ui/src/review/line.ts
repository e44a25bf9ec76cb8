import type { Filter } from "../api/types";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import type { Route } from "../state/router";

const AT_A_TIME = 200;

export const TO_REVIEW: Filter = { needs: "review", state: ["done"] };

export const toReview = (task: string): Route => ({ task, tab: "changes", review: "1", since: undefined });

export function useReviewLine(): string[] {
  const { data } = useGet("/api/tasks", { ...useFilter().filter, ...TO_REVIEW, limit: AT_A_TIME });
  return data?.tasks.map(({ id }) => id) ?? [];
}
