import { useState } from "preact/hooks";
import { Button } from "../components/Button";
import { Field } from "../components/Fields";
import { Icon } from "../components/Icon";
import { Banner } from "../components/Notices";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";

const DEAD_LINKS: Record<string, string> = {
  used: "That login link has been used, and each works only once.",
  expired: "That login link has expired.",
};

export function Login({ why }: { why: string }) {
  const { options, live } = useApp();
  const [error, setError] = useState<Error>();
  const dead = DEAD_LINKS[new URLSearchParams(location.search).get("link") ?? ""];
  const logIn = (event: SubmitEvent) => {
    event.preventDefault();
    const password = new FormData(event.target as HTMLFormElement).get("password");
    options.transport.request("POST", "/login", { password }).then(() => live.connect(), setError);
  };
  return (
    <main class="login">
      <form class="stack" onSubmit={logIn}>
        <h1 class="brand">
          <Icon name="logo" />
          Sparetime
        </h1>
        {dead && <Banner tone="amber" text={dead} />}
        <Field name="Password or token">
          <input name="password" type="password" autocomplete="current-password" required autofocus />
        </Field>
        {error && <Banner tone="red" text={error.message} />}
        <Button type="submit" look="primary">
          Log in
        </Button>
        <p class="note">
          <Sentence text={why} />
        </p>
      </form>
    </main>
  );
}
