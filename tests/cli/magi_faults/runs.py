"""Faults of a run's life, its activities and its status."""
from magi_talk import SECOND

from .scene import (DELTA, IN_RUN, RUN_BEGINS, Scene, activity, add_variants, fault, finish,
                    snapshot, where)


def add_short_run(scene, after):
    """An accepted turn whose run fails at once. Gives the acceptance."""
    _, reply = scene.add_exchange("turn.start", {"session_id": "s", "prompt": "Go."},
                                  {"accepted": True, "run_id": "extra"}, after)
    data = {"session_id": "s", "run_id": "extra", "outcome": "failed", "persistence": "none"}
    scene.add(scene.from_backend(type="event", event="run.finished", data=data), reply)
    return reply


@fault("after-shutdown", where(lambda s: not s.later()))
def turn_is_accepted_after_shutdown(scene):
    return add_short_run(scene, scene.site)


@fault("run-overlap", IN_RUN)
def turn_is_accepted_during_a_run(scene):
    return add_short_run(scene, scene.site)


@fault("run-unknown", DELTA)
def event_names_no_run(scene):
    scene.site.body["data"]["run_id"] = "unheard-of"


@fault("run-session", where(event=...))
def event_names_another_session(scene):
    scene.site.body["data"]["session_id"] = "another"


@fault("event-after-finish", where(event=...))
def event_comes_again_after_the_finish(scene):
    finish = scene.site if scene.site["event"] == "run.finished" else scene.finish()
    late = scene.rng.choice(scene.frames[scene.frames.index(finish):])
    return scene.add_copy(scene.site, late)


@fault("run-unfinished", where(lambda s: s.earlier(accepted=True, run_id=s.site["run_id"])
                               and not s.later(accepted=True) and not s.later(entries=...)
                               and not s.later(method="history.page")
                               and not s.later(code="stale_approval"), event="run.finished"))
def last_run_never_finishes(scene):
    scene.remove([scene.site])
    return scene.earlier(accepted=True, run_id=scene.site["run_id"])[0]


def first_output(scene):
    return next((frame for frame in scene.later(run_id=scene.site["run_id"], type="event")
                 if frame["message_id"] or frame["activity_id"]), None)


@fault("input-first", where(first_output, event="input.persisted"))
def input_is_not_persisted(scene):
    output = first_output(scene)
    scene.remove([scene.site])
    return output


@fault("activity-order", where(event="activity", state="started"))
def activity_starts_twice(scene):
    return scene.add_copy(scene.site)


@fault("activity-order", where(event="activity", state="completed"))
def activity_never_started(scene):
    scene.remove(scene.earlier(activity_id=scene.site["activity_id"]))


@fault("activity-order", where(Scene.completes, event="activity", state="completed"))
def activity_never_ends(scene):
    finish = scene.finish()
    scene.remove([scene.site])
    return finish


@fault("activity-order", where(event="activity", state="completed"))
def activity_completes_twice(scene):
    return scene.add_copy(scene.site)


@fault("input-once", where(event="input.persisted"))
def input_is_persisted_twice(scene):
    return scene.add_copy(scene.site)


@fault("run-outcome", where(outcome="completed", persistence="durable"))
def run_completes_with_an_error(scene):
    scene.site.body["data"]["error_code"] = "provider_error"


@fault("status-run", where(lambda s: s.is_in_run() and s.later(
    event="message.delta", run_id=s.site["run_id"])))
def status_leaves_out_the_live_run(scene):
    return scene.add_exchange("status", result=scene.rng.choice([
        {"state": "idle", "run_id": None}, {"state": "running", "run_id": "another"}]))[1]


@fault("status-run", where(Scene.is_calm, event="run.finished"))
def status_names_a_finished_run(scene):
    result = {"state": "running", "run_id": scene.site["run_id"]}
    return scene.add_exchange("status", result=result)[1]


IDLE = {"state": "idle", "run_id": None}


def idle_before(scene, story):
    """From the site on: a tool starts, the status is idle, and that much later come the events."""
    wait, events = story
    scene.remove(scene.later())
    _, reply = scene.add_exchange("status", None, IDLE, scene.go_on(*activity("started"))[0])
    for frame in scene.go_on(*events, *finish()):
        frame.time += wait
    return reply


add_variants("status-run", RUN_BEGINS, idle_before, {
    "idle while a tool works on": (6 * SECOND, activity("completed"))})
add_variants(None, RUN_BEGINS, idle_before, {
    "idle while the run winds down": (SECOND, activity("completed") + snapshot("Done.")),
    "idle while a tool times out": (6 * SECOND, activity("failed"))})


def idle_at_an_approval(scene, is_answered_first):
    scene.remove(scene.later())
    [raised] = scene.go_on(("approval.requested", {"approval_id": "extra"}))
    _, reply = scene.add_exchange("status", None, IDLE, raised, "status")
    answer = {**scene.ids(), "approval_id": "extra", "allow": False}
    request, _ = scene.add_exchange("approval.answer", answer, {}, reply)
    if is_answered_first:
        scene.remove([request])
        scene.add(request, raised)
    scene.go_on(*finish())
    return reply


add_variants("status-run", RUN_BEGINS, idle_at_an_approval, {"idle at a pending approval": False})
add_variants(None, RUN_BEGINS, idle_at_an_approval, {"idle crosses an answer": True})
