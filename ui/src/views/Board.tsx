import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { State, TaskRow } from "../api/types";
import { Problem } from "../components/Notices";
import { Sentence } from "../components/Sentence";
import { RETRY } from "../review/actions";
import { Signs } from "../review/Signs";
import { FilterBar } from "../shell/FilterBar";
import { NoTasks } from "../shell/NoTasks";
import { ViewBar } from "../shell/ViewBar";
import { type App, useApp } from "../state/app";
import { useCounts } from "../state/counts";
import { useFilter } from "../state/filter";
import type { Action } from "../tasks/action";
import { APPROVE, place, START } from "../tasks/actions";
import { ActionMenu, available, perform } from "../tasks/Controls";
import { Paged } from "../tasks/Paged";
import { Marks, Title } from "../tasks/Row";
import { Standing, StateName } from "../tasks/Standing";
import { noteOn } from "../tasks/states";
import { count, label } from "../text/words";

// Nothing can be dropped on these, and an empty one would push a full one out of sight.
const HIDDEN_IF_EMPTY: State[] = ["proposed", "unfinished", "failed", "cancelled"];
/** What it means to move a tile into a column. */
const MOVES: Partial<Record<State, Action[]>> = { pending: [APPROVE, RETRY], running: [START] };

interface Hand {
  dragged?: TaskRow;
  drag: (task?: TaskRow) => void;
}

export function Board() {
  const { states } = useFilter();
  const { total, ready, error } = useCounts();
  const [dragged, drag] = useState<TaskRow>();
  return (
    <>
      <ViewBar title="Board">
        <span class="note clip wide-only">
          Drag to approve, start or reorder. By keyboard: Shift and an arrow.
        </span>
      </ViewBar>
      <FilterBar />
      <Problem error={error} />
      {ready && !total() && <NoTasks />}
      {total() > 0 && (
        <KeepingFocus>
          {states
            .filter((state) => total([state]) || !HIDDEN_IF_EMPTY.includes(state))
            .map((state) => (
              <Column key={state} state={state} total={total([state])} hand={{ dragged, drag }} />
            ))}
        </KeepingFocus>
      )}
    </>
  );
}

/** A tile that changes column is made anew. If it was being worked by keyboard, it gets the focus back. */
function KeepingFocus({ children }: { children: ComponentChildren }) {
  const board = useRef<HTMLDivElement>(null);
  const keyed = useRef<string | undefined>(undefined);
  const follow = (task?: string) => {
    keyed.current = task;
  };
  useEffect(() => {
    const element = board.current;
    if (!element) return;
    const observer = new MutationObserver(() => {
      if (!keyed.current || element.querySelector(":focus")) return;
      element.querySelector<HTMLElement>(`[data-task="${keyed.current}"] a`)?.focus();
    });
    observer.observe(element, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, []);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only notes what happens to the tiles.
    <div
      ref={board}
      class="board"
      onKeyDown={(event) => follow((event.target as HTMLElement).closest<HTMLElement>(".tile")?.dataset.task)}
      onPointerDown={() => follow()}
      onFocusOut={(event) => event.relatedTarget && follow()}
    >
      {children}
    </div>
  );
}

function moveInto(app: App, state: State, task: TaskRow) {
  return MOVES[state]?.find((action) => available(app, action, task));
}

function dropTarget(onDrop: false | undefined | ((event: DragEvent) => unknown)) {
  if (!onDrop) return {};
  return {
    onDragOver: (event: DragEvent) => event.preventDefault(),
    onDrop: (event: DragEvent) => {
      event.preventDefault();
      onDrop(event);
    },
  };
}

function Column({ state, total, hand }: { state: State; total: number; hand: Hand }) {
  const app = useApp();
  const { filter } = useFilter();
  const { dragged: task } = hand;
  const action = task && moveInto(app, state, task);
  const drop = action && (() => perform(app, { action, task }));
  return (
    <section class={`column ${action ? "accepts" : ""}`} aria-label={label(state)} {...dropTarget(drop)}>
      <header class="line">
        <h2 class="line grow">
          <StateName state={state} /> <span class="id">{count(total)}</span>
        </h2>
        {action && <span class="chip accent">{action.label}</span>}
      </header>
      <div class="scroll">
        <Paged filter={{ ...filter, state: [state] }} limit={20} endless>
          {(tasks) => tasks.map((each) => <Tile key={each.id} task={each} hand={hand} />)}
        </Paged>
      </div>
    </section>
  );
}

function Tile({ task, hand: { dragged, drag } }: { task: TaskRow; hand: Hand }) {
  const app = useApp();
  const tile = useRef<HTMLElement>(null);
  const [edge, setEdge] = useState("");
  const movable = task.state === "pending" && app.offers("reorder");
  const takesDrop = movable && dragged?.state === "pending" && dragged.id !== task.id;

  const sideOf = (event: DragEvent) => {
    const { top, height } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    return event.clientY > top + height / 2 + 1 ? "after" : "before";
  };
  const moveByKey = (event: KeyboardEvent) => {
    if (!event.shiftKey || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const column = [...(tile.current?.closest(".column")?.querySelectorAll<HTMLElement>(".tile") ?? [])];
    const other = step && column[column.indexOf(event.currentTarget as HTMLElement) + step]?.dataset.task;
    const action = moveInto(app, "pending", task) ?? moveInto(app, "running", task);
    if (other && movable) perform(app, { action: place(step > 0 ? "after" : "before", other), task });
    if (action && event.key === "ArrowRight") perform(app, { action, task });
  };
  const pickUp = (event: DragEvent) => {
    event.dataTransfer?.setData("text/plain", task.title);
    drag(task);
  };
  return (
    <article
      ref={tile}
      class={`tile stack tight ${takesDrop ? edge : ""}`}
      data-task={task.id}
      draggable
      onDragStart={pickUp}
      onDragEnd={() => drag()}
      onDragOverCapture={(event) => setEdge(sideOf(event))}
      onDragLeave={() => setEdge("")}
      onKeyDown={moveByKey}
      {...dropTarget(
        takesDrop && ((event) => perform(app, { action: place(sideOf(event), task.id), task: dragged })),
      )}
    >
      <div class="line">
        <span class="id">#{task.id}</span>
        <span class="line grow">{(task.ask || task.state === "done") && <Standing task={task} />}</span>
        <ActionMenu task={task} />
      </div>
      <Title task={task} />
      <p class="note">
        <Sentence text={noteOn(task)} />
      </p>
      <Signs task={task} />
      <Marks task={task} />
    </article>
  );
}
