"""Faults of cancels and approvals."""
from magi_talk import SECOND

from .scene import (FAULTS, RUN_BEGINS, Fault, activity, add_variants, deltas, fault, finish, has,
                    is_undisturbed, refusal, snapshot, tool, where)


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


def after_a_cancel(scene, events):
    """From the site on, the conversation is a delta, a cancel and the events. Gives the last."""
    scene.remove(scene.later())
    [delta] = scene.go_on(BACKLOG[0])
    scene.add_exchange("turn.cancel", scene.ids(), {}, delta)
    return scene.go_on(*events)[-1]


def tools(count):
    return [event for index in range(count) for event in tool(activity_id=f"t{index}")]


def whole_messages(count):
    return [event for index in range(count) for event in snapshot("On.", f"m{index}")]


BACKLOG = deltas(["on "] * 30, "begun")
SETTLED = snapshot("on", "begun")
NEW_MESSAGE = deltas(["on "] * 6) + snapshot("on " * 6)

add_variants("cancel-ignored", RUN_BEGINS, after_a_cancel, {
    "cancelled run streams a new message": SETTLED + NEW_MESSAGE + finish(),
    "cancelled run starts many tools": SETTLED + tools(5) + finish(),
    "cancelled run sends whole messages": SETTLED + whole_messages(3) + finish()})
add_variants(None, RUN_BEGINS, after_a_cancel, {
    "cancel overtakes many deltas": BACKLOG[1:] + snapshot("on " * 30, "begun") + finish(),
    "cancel overtakes some tools": SETTLED + tools(4) + finish(),
    "cancel overtakes a whole message": SETTLED + whole_messages(2) + finish(),
    "cancel soon takes effect": NEW_MESSAGE + tools(5) + finish("cancelled")})


@fault("cancel-ignored", RUN_BEGINS)
def run_goes_on_long_after_its_cancel(scene):
    late = after_a_cancel(scene, BACKLOG[1:2])
    late.time += 6 * SECOND
    scene.go_on(*finish("cancelled"))
    return late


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


def after_a_denial(scene, story):
    """From the site on: events, an approval with that data, its denial, and more events."""
    before, data, after = story
    scene.remove(scene.later())
    raised = scene.go_on(*before, ("approval.requested", {"approval_id": "extra", **data}))[-1]
    scene.add_exchange("approval.answer", {**scene.ids(), "approval_id": "extra", "allow": False},
                       {}, raised)
    return scene.go_on(*after, *finish("failed"))[0]


add_variants("tool-unapproved", RUN_BEGINS, after_a_denial, {
    "denied tool is named in an object": ([], {"tool": {"name": "bash"}}, tool()),
    "denied tool is named before a colon": ([], {"summary": "bash: rm build"}, tool()),
    "denied tool is named in a heading": ([], {"summary": "Run bash: rm build"}, tool()),
    "denied tool is named in quotes": ([], {"summary": "Run `bash`: rm build"}, tool()),
    "denied tool is named by its id": ([], {"activity_id": "extra"}, tool())})
add_variants(None, RUN_BEGINS, after_a_denial, {
    "another tool follows a denial": ([], {"tool": {"name": "bash"}}, tool("read")),
    "tool is named like a denied argument": ([], {"summary": "Run bash: find ."}, tool("find")),
    "denied tool fails": ([], {"tool": "bash"}, tool(end="failed")),
    "tool of that name follows a message": ([], {"tool": "bash"}, deltas(["Well."]) + tool()),
    "tool goes on without what it asked for": (activity("started"), {"activity_id": "extra"},
                                               activity("completed"))})
