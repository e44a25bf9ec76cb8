import type { HTMLAttributes } from "preact";
import { useApp } from "../state/app";
import type { Route } from "../state/router";

interface Props extends Omit<HTMLAttributes<HTMLAnchorElement>, "role"> {
  to: Route;
  /** A stop for the j and k keys. */
  row?: boolean;
}

export function Link({ to, row, ...rest }: Props) {
  const { router, options } = useApp();
  const follow = (event: MouseEvent) => {
    if (options.routing === "url" && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    router.go(to);
  };
  return <a href={router.href(to)} onClick={follow} data-row={row} {...rest} />;
}
