"""A page in the browser, driven as its own script would drive it."""

from tests.support.world import bash, say, script, until

BLANK = "<!doctype html><title>App</title><script>window.early = fused.env</script><body></body>"
# `t` is fused.tasks; `until(fn)` waits; `refusal(promise)` gives the error that it must reject with.
HELPERS = """
const t = fused.tasks;
const until = async (check) => {
  for (const end = Date.now() + 45000; Date.now() < end; await new Promise((go) => setTimeout(go, 10))) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Still false: ${check}`);
};
const reaches = (h, status) => until(async () => (await h.get())?.status === status);
const refusal = (promise) => promise.then(
  (value) => ({ resolved: value }),
  (e) => ({ status: e.status, error: e instanceof Error && e.error === e.message && e.message }));
"""
LATER = "2099-01-01T09:00:00Z"


def held(gate, reply="released"):
    """A prompt whose turn goes on until the file `gate` exists. It makes `gate.reached` first."""
    return script(
        bash(f"touch {gate}.reached; until [ -e {gate} ]; do sleep 0.05; done"), say(reply), about=gate
    )


class Tab:
    def __init__(self, served, page, name):
        self.served, self.world, self.page = served, served.world, page
        self.folder = self.world.folder(name)
        self.file = self.folder / "index.html"
        self.file.write_text(BLANK)

    def open(self, *options):
        self.url = self.world.cli("page", self.file, *options).stdout.strip()
        self.page.goto(self.url)
        self.page.wait_for_function("window.fused")
        return self

    def js(self, body, **values):
        """The body of an async function, which sees `values` by their names."""
        return self.page.evaluate(f"async ({{ {', '.join(values)} }}) => {{ {HELPERS} {body} }}", values)

    def call(self, name, *arguments):
        return self.js("return t[name](...given)", name=name, given=list(arguments))

    def refusal(self, name, *arguments):
        return self.js("return refusal(t[name](...given))", name=name, given=list(arguments))

    def create(self, prompt="Tidy up", **spec):
        """The task's id. Its handle is `handles[id]`."""
        keep = "const h = await t.create(spec); (window.handles ??= {})[h.entryId] = h; return h.entryId"
        return self.js(keep, spec={"prompt": prompt, **spec})

    def finish(self, prompt, **spec):
        return self.settled(self.create(prompt, **spec))

    def settled(self, id):
        return self.js("return handles[id].settled", id=id)

    def reaches(self, key, status, **options):
        def row():
            found = self.call("get", key, options)
            return found and found["status"] == status and found

        return until(row)

    def hold(self, gate, **spec):
        """A task that is in the middle of a tool call until `release(gate)`."""
        id = self.create(held(gate), permissionMode="auto", **spec)
        until((self.folder / f"{gate}.reached").exists)
        return id

    def release(self, gate):
        (self.folder / gate).touch()
