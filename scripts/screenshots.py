"""Takes the manual's screenshots, of the demo's sample queue. Run it as `python -m scripts.screenshots`."""

import tempfile
from base64 import b64encode
from pathlib import Path

from playwright.sync_api import expect

from sparetime.demo.sample import seed
from tests.support.browser import chromium, watched_page
from tests.support.world import until
from tests.ui.dashboard import PHONE, Dashboard, serving

IMAGES = Path(__file__).parents[1] / "docs/images"
DESKTOP = {"width": 1360, "height": 900}
GAP = 24


def prepare(world):
    world.configure("slots = 3")
    seed(world.core, world.root / "shop")


def home(dashboard):
    dashboard.open()
    expect(dashboard.button("Allow")).to_be_enabled()
    expect(dashboard.button("Merge all that pass")).to_be_visible()


def review(dashboard):
    dashboard.open(task=1, tab="changes", review=1)
    dashboard.file("shop/signup.py").get_by_label("Comment on line 5", exact=True).click()
    dashboard.page.keyboard.type("Refuse two dots in a row, too.")


def calendar(dashboard):
    dashboard.open(view="calendar")
    expect(dashboard.page.locator(".occurrence").first).to_be_visible()


def shoot(browser, served, scene, **options):
    with watched_page(browser, timezone_id="UTC", **options) as page:
        scene(Dashboard(page, served))
        page.mouse.move(0, 0)
        return page.screenshot(animations="disabled")


def side_by_side(browser, shots):
    size = {"width": (PHONE["width"] + GAP) * len(shots) + GAP, "height": PHONE["height"] + 2 * GAP}
    style = "border-radius: 16px; outline: 1px solid #8888"
    images = "".join(
        f'<img style="{style}" src="data:image/png;base64,{b64encode(each).decode()}">' for each in shots
    )
    with watched_page(browser, viewport=size) as page:
        page.set_content(f'<body style="display: flex; gap: {GAP}px; margin: {GAP}px">{images}')
        return page.screenshot(omit_background=True)


def main():
    with tempfile.TemporaryDirectory() as root, serving(Path(root), prepare) as served, chromium() as browser:
        world = served.world
        until(lambda: world.store.asks.waiting(3) and {world.task(id).state for id in (1, 2)} == {"done"})
        (IMAGES / "home.png").write_bytes(shoot(browser, served, home, viewport=DESKTOP))
        (IMAGES / "review.png").write_bytes(
            shoot(browser, served, review, viewport=DESKTOP, color_scheme="dark")
        )
        phone = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
        scenes = {home: "light", review: "dark", calendar: "light"}
        shots = [
            shoot(browser, served, scene, color_scheme=theme, **phone) for scene, theme in scenes.items()
        ]
        (IMAGES / "phone.png").write_bytes(side_by_side(browser, shots))


if __name__ == "__main__":
    main()
