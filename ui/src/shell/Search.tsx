import { useEffect, useRef } from "preact/hooks";
import { Icon } from "../components/Icon";
import { useApp, useRoute } from "../state/app";

const TYPING_MS = 200;

/** `name` is the part of the route that holds the words: tasks and logs each have their own. */
export function Search({ name }: { name: "q" | "find" }) {
  const { router } = useApp();
  const words = useRoute()[name] ?? "";
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  useEffect(() => {
    if (input.current && !timer.current) input.current.value = words;
  }, [words]);
  useEffect(() => () => clearTimeout(timer.current), []);
  const typed = (text: string) => {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = 0;
      router.go({ [name]: text }, "replace");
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
