"""Faults of cancels and approvals."""
from magi_talk import SECOND

from .scene import FAULTS, Fault, fault, has, is_undisturbed, refusal, where


def succeed(scene):
    del scene.site.body["error"]
    scene.site.body["result"] = {}


for method, rule, facts in [
    ("turn.cancel", "stale-run-accepted", ["run finished", "no such run"]),
    ("approval.answer", "stale-approval-accepted", [
        "run finished", "run cancelled", "never raised", "other run", "replaced", "answered",
        "expired"]),
]:
    FAULTS += [Fault(f"{method} succeeds: {fact}", f"magi/{rule}", refusal(method, fact), succeed,
                     False) for fact in facts]


@fault("stale-code", refusal("turn.cancel", "run finished"))
def cancel_gets_the_wrong_code(scene):
    scene.site.body["error"]["code"] = "stale_approval"


@fault("stale-code", refusal("approval.answer", "run finished"))
def answer_gets_the_wrong_code(scene):
    scene.site.body["error"]["code"] = "stale_run"


@fault("stale-run-wrong", where(lambda s: is_undisturbed(s) and s.later(
    event="message.delta", run_id=s.site["run_id"])))
def live_run_is_called_stale(scene):
    _, reply = scene.add_exchange("turn.cancel", scene.ids())
    reply.body["error"]["code"] = "stale_run"
    return reply


FRESH_APPROVAL = where(is_undisturbed, event=..., approval_id=...)


@fault("stale-approval-wrong", FRESH_APPROVAL)
def pending_approval_is_called_stale(scene):
    params = {**scene.ids(), "approval_id": scene.site["approval_id"], "allow": True}
    _, reply = scene.add_exchange("approval.answer", params)
    reply.body["error"]["code"] = "stale_approval"
    return reply


@fault("approval-overlap", where(lambda s: is_undisturbed(s) and not s.earlier(
    event=..., approval_id=..., run_id=s.site["run_id"]), event=..., approval_id=...))
def approval_takes_a_full_slot(scene):
    scene.add_copy(scene.site, scene.frames[scene.index - 1], approval_id="forgotten")


def ignore_a_cancel(scene):
    """From the site on, the conversation is a cancel, a new message and the run's completion."""
    scene.remove(scene.later())
    scene.add_exchange("turn.cancel", scene.ids(), {})
    events = [*(("message.delta", {"part": part, "text": "on "}) for part in range(6)),
              ("message.reconcile", {"part": 0, "last_part": True, "partial": False,
                                     "text": "on " * 6})]
    frames = [scene.event(name, message_id="extra", **data) for name, data in events]
    frames.append(scene.event("run.finished", outcome="completed", persistence="durable"))
    for frame in frames:
        scene.add(frame, scene.frames[-1])
    return frames


RUN_BEGINS = where(is_undisturbed, event="input.persisted")


@fault("cancel-ignored", RUN_BEGINS)
def run_completes_despite_its_cancel(scene):
    return ignore_a_cancel(scene)[-1]


@fault("cancel-ignored", RUN_BEGINS)
def run_goes_on_long_after_its_cancel(scene):
    frames = ignore_a_cancel(scene)[2:]
    for frame in frames:
        frame.time += 6 * SECOND
    return frames[0]


@fault("session-ignored", where(lambda s: s.site.request and has(s.site.request, run_id=...)
                                and s.earlier(accepted=True, run_id=s.site.request["run_id"]),
                                code=None))
def request_for_another_session_succeeds(scene):
    scene.site.request.body["params"]["session_id"] = "another"


def was_never_allowed(scene):
    approval_id = scene.earlier(event=..., approval_id=...)[-1]["approval_id"]
    return not scene.earlier(approval_id=approval_id, allow=True)


@fault("tool-unapproved", where(was_never_allowed, name="rm", state="denied"))
def denied_tool_runs(scene):
    scene.site.body["data"]["state"] = "completed"
    return scene.earlier(activity_id=scene.site["activity_id"])[0]


@fault("tool-unapproved", FRESH_APPROVAL)
def tool_does_not_wait_for_its_approval(scene):
    data = {"activity_id": "extra", "kind": "tool", "name": scene.site["summary"], "summary": ""}
    start = scene.add(scene.event("activity", state="started", **data))
    scene.add(scene.event("activity", state="completed", **data), start)
    return start
