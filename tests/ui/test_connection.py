from playwright.sync_api import expect


def test_the_views_catch_up_after_a_server_restart(world, served, dashboard, page):
    page.expected_errors.append("net::ERR_")
    id = served.add(world.folder(), "Added before")["id"]
    dashboard.open(view="list", task=id)

    served.stop()
    expect(page.get_by_text("What you see may be out of date")).to_be_visible()
    expect(page.locator(".connection")).to_have_text("Offline")
    page.get_by_label("Follow-up").fill("Typed meanwhile")
    with page.expect_event("requestfailed", lambda request: "/transcript" in request.url):
        dashboard.button("Send").click()
    dashboard.button("Dismiss").click()
    expect(page.get_by_label("Follow-up")).to_have_value("Typed meanwhile")
    expect(page.get_by_text("Cannot reach the server")).to_have_count(1)
    world.add(world.folder(), "Added meanwhile", "--manual")
    world.store.transcript.append(int(id), "text", text="Said meanwhile")
    served.start()

    expect(dashboard.region("Conversation")).to_contain_text("Said meanwhile")
    dashboard.button("Back").click()
    expect(page.locator(".connection")).to_have_text("Live")
    world.add(world.folder(), "Added after", "--manual")
    expect(dashboard.titles("Pending")).to_have_text(["Added before", "Added meanwhile", "Added after"])


def test_without_a_login_there_is_a_form_that_keeps_the_address(world, served, dashboard, page):
    page.expected_errors.append("401")
    served.add(world.folder(), "A private task")
    link = served.link
    page.goto(link)
    dashboard.button("Log out").click()
    expect(page.get_by_label("Password or token")).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("That login link has been used")).to_be_visible()
    page.goto(f"{served.url}/?view=list")

    page.get_by_label("Password or token").fill("a guess")
    expect(page.get_by_text("A private task")).to_have_count(0)
    dashboard.button("Log in").click()
    expect(page.get_by_role("alert")).to_contain_text("This server has no password")
    page.get_by_label("Password or token").fill(served.token)
    dashboard.button("Log in").click()

    expect(dashboard.titles("Pending")).to_have_text(["A private task"])
