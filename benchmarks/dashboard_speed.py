"""The dashboard with 100,000 tasks a long conversation and a long diff, in a browser."""

import statistics
import time

from benchmarks.fill import fill
from benchmarks.rig import Row, machine
from tests.landing.kit import finish
from tests.support.browser import chromium, watched_page
from tests.support.served import Served
from tests.ui.dashboard import Dashboard

SIZES = {100: 50, 100_000: 5000}  # tasks, and entries in the first one's transcript
DIFF_FILES, DIFF_LINES = 10, 20_000
DRAWN_MS = 300
FRAME_MS, SLOW_FRAME_MS = 20, 50  # a screen takes 17 ms for each
ELEMENTS = 2500
TIMES = 3
VIEWS = {"home": ".row", "list": ".row", "board": ".tile", "cards": ".card"}
ENTRY = "Step {number}: the **cart** now rounds its total.\n\n- `total()` is covered\n- so is `subtotal()`"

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


def measure(browser, tasks, entries):
    """Yields each measure with its figure, its limit and its unit."""
    with machine() as world:
        queue = world.core
        fill(queue, tasks)
        with queue.store.write():
            for number in range(entries):
                queue.store.transcript.append(1, "text", text=ENTRY.format(number=number))
        with Served(world) as served, watched_page(browser) as page:
            Dashboard(page, served).open()
            yield from _opening(page)
            yield from _scrolling(page, "the list", "?view=list&state=done", ".list", 100, 300)
            yield "A new task appears in the list", _arrival(page, queue), DRAWN_MS, "ms"
            yield from _scrolling(page, "the conversation", "?view=files&task=1", ".from-end", -1500, 1000)
            assert page.get_by_text("Step 0:").count(), "Scrolling did not reach the first entry."


def measure_diff(browser):
    """Every line of some Python files is changed, and shown side by side."""

    def files(word):
        lines = range(DIFF_LINES // DIFF_FILES // 2)
        text = "".join(f'total_{line} = {word}(price * {line}, "EUR")  # in cents\n' for line in lines)
        return {f"part{number}.py": text for number in range(DIFF_FILES)}

    with machine() as world:
        id = finish(world.core, world.repo(files=files("int")), files("round"))
        with Served(world) as served, watched_page(browser) as page:
            Dashboard(page, served).open()
            query = f"?view=files&task={id}&tab=changes"
            yield from _scrolling(page, "the diff", query, ".task-main > .scroll", 300, 1000)
            assert page.locator(".file").last.get_by_text("total_999").count(), (
                "Scrolling did not reach the end."
            )


def _opening(page):
    places = {f"Open {view}": (f"?view={view}", shown) for view, shown in VIEWS.items()}
    places["Search the list"] = ("?view=list&q=invoices", ".row")
    places["Open the conversation"] = ("?view=files&task=1", ".entry")
    for name, place in places.items():
        yield name, statistics.median(page.evaluate(OPEN, list(place)) for _ in range(TIMES)), DRAWN_MS, "ms"


def _scrolling(page, name, query, pane, step, most_frames):
    page.evaluate(OPEN, [query, f"{pane} :is(.row, .entry, .code-line)"])
    frames = page.evaluate(SCROLL, [pane, step, most_frames])
    median, slow = statistics.median(frames), statistics.quantiles(frames, n=20, method="inclusive")[-1]
    yield f"Scroll {name}: median frame", median, FRAME_MS, "ms"
    yield f"Scroll {name}: 95th percentile", slow, SLOW_FRAME_MS, "ms"
    yield f"The page after scrolling {name}", page.locator("*").count(), ELEMENTS, "elements"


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


def rows():
    with chromium() as browser:
        for tasks, entries in SIZES.items():
            for name, figure, limit, unit in measure(browser, tasks, entries):
                yield Row(f"{name}, {tasks:,} tasks", figure, limit, "limit", 1, unit)
        for name, figure, limit, unit in measure_diff(browser):
            yield Row(f"{name}, {DIFF_LINES:,} lines", figure, limit, "limit", 1, unit)
