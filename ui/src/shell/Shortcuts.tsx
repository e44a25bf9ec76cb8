import { Dialog } from "../components/Dialog";
import { useApp } from "../state/app";

const SHORTCUTS = [
  ["1 – 9", "Go to a view"],
  ["n", "New task"],
  ["/", "Search"],
  ["j k", "Next and previous task, file or line"],
  ["Enter", "Open the task, or comment on the line"],
  ["x", "Select the task, in the list"],
  ["Esc", "Leave a field, or close the task"],
  ["f", "Write a follow-up"],
  [".", "The open task's actions"],
  ["v", "Review finished work, from Home"],
  ["Shift M", "Merge"],
  ["Shift S", "Squash, in a review"],
  ["Shift U", "Update, where it conflicts"],
  ["Shift D", "Discard"],
  ["[ ]", "Previous and next in a review"],
  ["Shift →", "On the board: approve, start or retry"],
  ["Shift ↑ ↓", "On the board: reorder"],
  ["Ctrl Enter", "Send a form"],
  ["r", "Refresh"],
  ["?", "This list"],
] as const;

export function Shortcuts() {
  return (
    <Dialog title="Keyboard shortcuts" onClose={useApp().closeDialog}>
      <dl class="facts shortcuts">
        {SHORTCUTS.map(([keys, what]) => (
          <div key={keys}>
            <dt class="line">
              {keys.split(" ").map((key) => (key === "–" ? key : <kbd key={key}>{key}</kbd>))}
            </dt>
            <dd>{what}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
