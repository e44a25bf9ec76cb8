from playwright.sync_api import expect


def test_the_views_catch_up_after_a_server_restart(world, served, dashboard, page):
    page.expected_errors.append("net::ERR_")
    served.add(world.folder(), "Added before")
    dashboard.open(view="list", task=1)

    served.stop()
    expect(page.get_by_text("What you see may be out of date")).to_be_visible()
    expect(page.locator(".connection")).to_have_text("Offline")
    world.add(world.folder(), "Added meanwhile", "--manual")
    world.store.transcript.append(1, "text", text="Said meanwhile")
    served.start()

    expect(dashboard.region("Conversation")).to_contain_text("Said meanwhile")
    dashboard.button("Back").click()
    expect(page.locator(".connection")).to_have_text("Live")
    world.add(world.folder(), "Added after", "--manual")
    expect(dashboard.titles("Pending")).to_have_text(["Added before", "Added meanwhile", "Added after"])


def test_without_a_login_there_is_a_form_that_keeps_the_address(world, served, dashboard, page):
    page.expected_errors.append("401")
    served.add(world.folder(), "A private task")
    dashboard.open(view="list")
    dashboard.button("Log out").click()

    page.get_by_label("Password or token").fill("a guess")
    expect(page.get_by_text("A private task")).to_have_count(0)
    dashboard.button("Log in").click()
    expect(page.get_by_role("alert")).to_contain_text("This server has no password")
    page.get_by_label("Password or token").fill(served.token)
    dashboard.button("Log in").click()

    expect(dashboard.titles("Pending")).to_have_text(["A private task"])
