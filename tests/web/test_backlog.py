"""Lists and chores for a caller that is limited to one project."""


def test_a_list_and_chores_stay_inside_the_callers_project(lite, world):
    app, other = world.repo("app"), world.repo("other")
    secret = lite.add(other, "Secret")["id"]
    lite.call("POST", "/api/chores/add", {"dir": str(other), "names": ["docs"]})
    lite.caller = lite.caller._replace(project=str(app))

    def add(text, status=200, **more):
        return lite.call("POST", "/api/batches", {"dir": str(app), "text": text, **more}, status)

    add("prompt,dir\nInside,\nOutside,../other", 403)
    add("Inside", 403, also=[str(other)])
    add(f"prompt,depends_on\nInside,{secret}", 404)
    lite.call("POST", "/api/chores/remove", {"dir": str(other), "names": []}, 403)
    assert lite.get("/api/chores")["added"] == []
    assert lite.get("/api/tasks")["tasks"] == []

    first, second = (item["id"] for item in add("One\nTwo", in_order=True)["items"])
    assert lite.get(f"/api/tasks/{second}")["depends_on"] == [first]
    assert [(item["id"], item["new"]) for item in add("Two")["items"]] == [(second, False)]
