"""Faults of sessions, revisions and history."""
from magi_talk import in_parts

from .scene import IN_RUN, PAGE, RUN_BEGINS, add_variants, fault, finish, has, snapshot, where


@fault("history-page", PAGE)
def page_is_of_something_else(scene):
    scene.site.body["result"][scene.rng.choice(["session_id", "revision"])] = "another"


@fault("history-cursor", PAGE)
def page_contradicts_its_cursor(scene):
    scene.site.body["result"]["complete"] ^= True


@fault("history-during-run", IN_RUN)
def history_is_asked_for_during_a_run(scene):
    return scene.add_exchange("history.page", {"session_id": "s", "revision": "r"})[0]


def is_saved(scene):
    """The site ends a run durably, and the next run is not under way."""
    return (has(scene.site, event="run.finished", persistence="durable") and scene.is_calm()
            and len(scene.earlier(accepted=True)) == len(scene.earlier(event="run.finished")) + 1)


SAVED = where(is_saved)
COMPLETED = where(is_saved, outcome="completed")


def old_revision(scene):
    """One that the site's session had before its last input."""
    return scene.earlier(session_id=scene.site["session_id"], notices=...)[0]["revision"]


def add_opening(scene, **changes):
    session = {"session_id": scene.site["session_id"]}
    result = {**session, "revision": scene.site["revision"], "durable": True, "notices": []}
    return scene.add_exchange("session.open", session, {**result, **changes})[1]


def end_here(scene):
    """What follows would rest on the revision that the fault has changed."""
    scene.remove(scene.later())


@fault("revision-order", SAVED)
def session_opens_at_another_revision(scene):
    end_here(scene)
    return add_opening(scene, revision=scene.rng.choice([old_revision(scene), "never-seen"]))


@fault("revision-order", where(lambda s: COMPLETED(s) and not s.earlier(persistence="degraded")))
def run_ends_at_an_old_revision(scene):
    end_here(scene)
    scene.site.body["data"]["revision"] = old_revision(scene)


@fault("session-id", SAVED)
def another_session_is_opened(scene):
    return add_opening(scene, session_id="another")


@fault("session-id", SAVED)
def session_is_created_twice(scene):
    result = {"session_id": scene.site["session_id"], "revision": scene.site["revision"],
              "durable": False, "notices": []}
    return scene.add_exchange("session.create", result=result)[1]


@fault("history-revision", where(lambda s: is_saved(s) and not s.earlier(persistence="degraded")))
def history_is_asked_for_with_an_old_revision(scene):
    params = {"session_id": scene.site["session_id"], "revision": old_revision(scene)}
    return scene.add_exchange("history.page", params)[0]


def add_history(scene, *pages):
    """Reads the site's session in pages of these entries. Gives the last reply."""
    session = {key: scene.site[key] for key in ("session_id", "revision")}
    cursors, reply = [None, *(f"c{count}" for count in range(1, len(pages))), None], scene.site
    for index, entries in enumerate(pages):
        result = {**session, "entries": entries, "next_cursor": cursors[index + 1],
                  "complete": cursors[index + 1] is None}
        _, reply = scene.add_exchange("history.page", {**session, "cursor": cursors[index]}, result,
                                      reply, f"page-{index}")
    return reply


def entries_of(kind, text, name=None):
    return [{"kind": kind, "message_id": name or kind, "partial": False, **part}
            for part in in_parts(text)]


def is_first_turn_with_text(scene):
    session = {"session_id": scene.site["session_id"]}
    return (COMPLETED(scene)
            and len(scene.earlier(event="input.persisted", **session)) == 1
            and any(frame["text"].strip()
                    for frame in scene.earlier(partial=False, run_id=scene.site["run_id"])))


@fault("history-incomplete", where(is_first_turn_with_text))
def history_lacks_the_messages(scene):
    prompt = scene.earlier(accepted=True, run_id=scene.site["run_id"])[0].request["prompt"]
    return add_history(scene, *([entry] for entry in entries_of("user", prompt)))


@fault("history-incomplete", where(is_first_turn_with_text))
def history_lacks_the_whole_turn(scene):
    return add_history(scene, [])


FIRST, SECOND = "I will run the tests first.", "All of the tests pass, too."


def store(scene, story):
    """The site's run says FIRST and SECOND and ends, and its history has these kinds and texts."""
    outcome, stored = story
    prompt = scene.earlier(accepted=True, run_id=scene.site["run_id"])[0].request["prompt"]
    scene.remove(scene.later())
    scene.site = scene.go_on(*snapshot(FIRST, "m1"), *snapshot(SECOND, "m2"), *finish(outcome))[-1]
    scene.site.body["data"]["revision"] = "saved"
    entries = [entry for index, (kind, text) in enumerate([("user", prompt), *stored])
               for entry in entries_of(kind, text, f"h{index}")]
    return add_history(scene, *(entries[at:at + 4] for at in range(0, len(entries), 4)))


FIRST_TURN = where(lambda s: RUN_BEGINS(s) and not s.earlier(event="run.finished"))

add_variants("history-incomplete", FIRST_TURN, store, {
    "tool output hides a lost message": ("completed", [("assistant", FIRST), ("tool", "ok " * 20)]),
    "one message stands for another": ("completed", [("assistant", FIRST), ("assistant", FIRST)])})
add_variants(None, FIRST_TURN, store, {
    "history has another kind": ("completed", [("reasoning", FIRST), ("assistant", SECOND)]),
    "history splits a message": ("completed", [("assistant", FIRST[:9]), ("activity", "bash"),
                                               ("assistant", FIRST[9:] + SECOND)]),
    "history redacts a message": ("completed", [("assistant", FIRST), ("assistant", "<redacted>")]),
    "history drops cancelled output": ("cancelled", [])})


@fault("history-repeat", where(lambda s: is_saved(s) and not s.earlier(
    outcome="completed", session_id=s.site["session_id"]) and s.site["outcome"] != "completed"))
def pages_overlap(scene):
    return add_history(scene, entries_of("user", "Go."), entries_of("user", "Go."))


@fault("history-parts", where(lambda s: len(s.site["entries"]) > 1, entries=...))
def entry_has_a_wrong_part(scene):
    scene.site["entries"][1]["part"] += 70


@fault("history-cursor", where(lambda s: s.site.request["cursor"], next_cursor=...))
def paging_makes_no_progress(scene):
    scene.site.body["result"]["next_cursor"] = scene.site.request["cursor"]
