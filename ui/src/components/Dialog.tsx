import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { submitOnEnter } from "../state/keys";
import { Button } from "./Button";
import { Banner } from "./Notices";

interface Props {
  title: string;
  onClose: () => void;
  /** With this, the dialog is a form. It closes once `run` succeeds, and shows why if it does not. */
  submit?: {
    label: string;
    danger?: boolean;
    run: (form: FormData) => Promise<unknown>;
    /** Shown at the other end of the buttons' row. */
    beside?: ComponentChildren;
  };
  wide?: boolean;
  children: ComponentChildren;
}

/** The browser's own modal dialog, which traps and returns the focus, in a shadow root too. */
export function Dialog({ title, onClose, submit, wide, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(false);
  const close = () => dialog.current?.close();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("textarea, input, select, [type=submit]")?.focus();
  }, []);

  const send = (event: SubmitEvent) => {
    event.preventDefault();
    if (busy || !submit) return;
    setBusy(true);
    submit
      .run(new FormData(event.target as HTMLFormElement))
      .then(close, setError)
      .finally(() => setBusy(false));
  };
  return (
    <dialog ref={dialog} class={`dialog ${wide ? "wide" : ""}`} aria-labelledby={heading} onClose={onClose}>
      <form onSubmit={send} onKeyDown={submitOnEnter}>
        <header class="line">
          <h2 id={heading} class="grow clip">
            {title}
          </h2>
          <Button look="quiet" icon="close" label="Close" onClick={close} />
        </header>
        <div class="dialog-body stack">{children}</div>
        {submit && (
          <footer class="stack">
            {error && <Banner tone="red" text={error.message} />}
            <div class="line">
              <span class="line grow">{submit.beside}</span>
              <Button onClick={close}>Back</Button>
              <Button type="submit" look={submit.danger ? "danger" : "primary"} disabled={busy}>
                {submit.label}
              </Button>
            </div>
          </footer>
        )}
      </form>
    </dialog>
  );
}
