import { useEffect, useRef } from "preact/hooks";
import { Icon } from "../components/Icon";
import { useApp, useRoute } from "../state/app";

const TYPING_MS = 200;

export function Search() {
  const { router } = useApp();
  const { q = "" } = useRoute();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  useEffect(() => {
    if (input.current && !timer.current) input.current.value = q;
  }, [q]);
  const typed = (text: string) => {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = 0;
      router.go({ q: text }, "replace");
    }, TYPING_MS);
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        placeholder="Search"
        aria-label="Search"
        aria-keyshortcuts="/"
        onInput={(event) => typed(event.currentTarget.value)}
      />
    </div>
  );
}
