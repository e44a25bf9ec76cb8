"""The dashboard with 100,000 tasks and a long conversation: `python -m benchmarks.dashboard`."""

import statistics
import time

from benchmarks.fill import fill
from benchmarks.rig import machine
from tests.browser import chromium, watched_page
from tests.served import Served
from tests.ui.dashboard import Dashboard

SIZES = {100: 50, 100_000: 5000}  # tasks, and messages in the first one
TIMES = 3
VIEWS = {"home": ".row", "list": ".row", "board": ".tile", "cards": ".card"}
MESSAGE = "Step {number}: the **cart** now rounds its total.\n\n- `total()` is covered\n- so is `subtotal()`"

# Milliseconds from a change of address to the frame that shows the selector.
OPEN = """async ([query, selector]) => {
    const frame = () => new Promise(requestAnimationFrame);
    const go = (url) => { history.pushState(null, "", url); dispatchEvent(new PopStateEvent("popstate")) };
    go("?view=files");
    await new Promise((resume) => setTimeout(resume, 500));
    const began = performance.now();
    go(query);
    while (!document.querySelector(selector)) await frame();
    await frame();
    return performance.now() - began;
}"""
# The length of each frame, while a pane scrolls by `step` a frame until it stays at its end.
SCROLL = """async ([selector, step, most]) => {
    const [pane, frames] = [document.querySelector(selector), []];
    let [last, stuck] = [await new Promise(requestAnimationFrame), 0];
    while (frames.length < most && stuck < 120) {
        const before = pane.scrollTop;
        pane.scrollTop += step;
        stuck = pane.scrollTop === before ? stuck + 1 : 0;
        const now = await new Promise(requestAnimationFrame);
        if (!stuck) frames.push(now - last);
        last = now;
    }
    return frames;
}"""


def measure(browser, tasks, messages):
    with machine() as world:
        queue = world.store
        fill(queue, tasks)
        with queue.db.write():
            for number in range(messages):
                queue.transcript.append(1, "text", text=MESSAGE.format(number=number))
        with Served(world) as served, watched_page(browser) as page:
            Dashboard(page, served).open()
            yield from _opening(page)
            yield from _scrolling(page, "the list", "?view=list&state=done", ".list", 100, 300)
            yield "A new task appears in the list", f"{_arrival(page, queue):.0f} ms"
            yield from _scrolling(page, "the conversation", "?view=files&task=1", ".from-end", -1500, 1000)
            yield "Its first message is reached", "yes" if page.get_by_text("Step 0:").count() else "no"


def _opening(page):
    places = {f"Open {view}": (f"?view={view}", shown) for view, shown in VIEWS.items()}
    places["Search the list"] = ("?view=list&q=invoices", ".row")
    places["Open the conversation"] = ("?view=files&task=1", ".entry")
    for name, place in places.items():
        yield name, f"{statistics.median(page.evaluate(OPEN, list(place)) for _ in range(TIMES)):.0f} ms"


def _scrolling(page, name, query, pane, step, most_frames):
    page.evaluate(OPEN, [query, f"{pane} :is(.row, .entry)"])
    frames = page.evaluate(SCROLL, [pane, step, most_frames])
    median, slow = statistics.median(frames), statistics.quantiles(frames, n=20, method="inclusive")[-1]
    yield f"Scroll {name}: median frame, 95th percentile", f"{median:.0f} ms, {slow:.0f} ms"
    yield f"Elements in the page after scrolling {name}", f"{page.locator('*').count():,}"


def _arrival(page, queue):
    page.evaluate(OPEN, ["?view=list&state=done", ".row"])
    taken = []
    for number in range(TIMES):
        time.sleep(0.5)
        title = f"Arrival {number}"
        seen = "(title) => document.querySelector('.title').textContent === title && Date.now()"
        began = time.time()
        fill(queue, 1, state="done", title=title)
        taken.append(page.wait_for_function(seen, arg=title).json_value() - began * 1000)
    return statistics.median(taken)


def main():
    with chromium() as browser:
        columns = [dict(measure(browser, *size)) for size in SIZES.items()]
    heads = (f"{tasks:,} tasks, {messages:,} messages" for tasks, messages in SIZES.items())
    print(f"| Measure | {' | '.join(heads)} |\n|---|--:|--:|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")


if __name__ == "__main__":
    main()
