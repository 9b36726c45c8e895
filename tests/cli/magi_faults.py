"""Faults to put into a legal magi conversation, each of which must give exactly one finding."""
import copy
from dataclasses import dataclass

from magi_talk import ENVELOPE, LIMITS, Frame, number

FAULTS = []


@dataclass
class Fault:
    name: str
    rule: str
    is_site: object
    apply: object  # changes the frames, and gives the one to be reported if that is not the site
    is_in_transit: bool  # it strikes after the frames were numbered


def fault(rule, is_site, in_transit=False):
    def register(apply):
        FAULTS.append(Fault(apply.__name__, rule if "/" in rule else f"magi/{rule}", is_site, apply,
                            in_transit))
    return register


class Scene:
    """A conversation with one frame in hand, as `site`."""

    def __init__(self, frames, index, rng):
        self.frames, self.index, self.site, self.rng = frames, index, frames[index], rng

    def later(self, **members):
        return [f for f in self.frames[self.frames.index(self.site) + 1:] if has(f, **members)]

    def earlier(self, **members):
        return [f for f in self.frames[:self.index] if has(f, **members)]

    def reply_to(self, request):
        return next(frame for frame in self.frames if frame.request is request)

    def finish(self):
        return self.later(event="run.finished", run_id=self.site["run_id"])[0]

    def completes(self):
        return self.finish()["outcome"] == "completed"

    def is_amid(self):
        return self.earlier(instance_id=...) and len(self.later(instance_id=...)) > 2

    def is_in_service(self):
        return self.earlier(limits=...) and not self.earlier(method="shutdown")

    def is_calm(self):
        """Every request so far has been answered."""
        return (self.is_in_service()
                and len(self.earlier(method=...)) == len(self.earlier(type="response")))

    def is_in_run(self):
        return self.site["event"] not in (None, "run.finished") and self.is_calm()

    def add(self, frame, after=None):
        after = after or self.site
        frame.time = after.time
        self.frames.insert(self.frames.index(after) + 1, frame)
        return frame

    def add_copy(self, original, after=None, **data):
        frame = self.add(Frame(original.side, 0, copy.deepcopy(original.body)), after)
        frame.body.get("data", {}).update(data)
        return frame

    def add_exchange(self, method, params=None, result=None, after=None, name="extra"):
        body = {**ENVELOPE, "id": name, "method": method, "params": params or {}}
        request = self.add(Frame("client", 0, body), after)
        outcome = {"error": {"code": "refused"}} if result is None else {"result": result}
        return request, self.add(self.from_backend(type="response", id=name, **outcome), request)

    def from_backend(self, **members):
        instance = self.earlier(instance_id=...)[0]["instance_id"]
        return Frame("backend", 0, {**ENVELOPE, "instance_id": instance, **members})

    def remove(self, frames):
        self.frames[:] = [frame for frame in self.frames if frame not in frames]

    def ids(self):
        return {key: self.site[key] for key in ("session_id", "run_id")}


def has(frame, **members):
    """`...` stands for any value."""
    return all(frame[key] is not None if value is ... else frame[key] == value
               for key, value in members.items())


def where(condition=lambda scene: True, **members):
    return lambda scene: has(scene.site, **members) and condition(scene)


def refusal(method, fact):
    def is_site(scene):
        request = scene.site.request
        return request and request["method"] == method and fact in request.facts
    return where(is_site, code=...)


def inject(chosen, frames, rng):
    """Gives the frame that the finding belongs to, or None when the fault fits nowhere."""
    for index in rng.sample(range(len(frames)), len(frames)):
        scene = Scene(frames, index, rng)
        if chosen.is_site(scene):
            number(frames)
            reported = chosen.apply(scene) or scene.site
            if not chosen.is_in_transit:
                number(frames)
            return reported
    return None


ANY_FRAME = where(Scene.is_amid)
BACKEND_FRAME = where(Scene.is_amid, instance_id=...)
CALM = where(Scene.is_calm, event=...)
IN_RUN = where(Scene.is_in_run)
DELTA = where(event="message.delta")
PAGE = where(entries=...)


@fault("seq-order", BACKEND_FRAME, in_transit=True)
def seq_jumps(scene):
    jump = scene.rng.choice([1, 2, 50, -1])
    for frame in [scene.site, *scene.later(seq=...)]:
        frame.body["seq"] += jump


@fault("seq-order", BACKEND_FRAME, in_transit=True)
def seq_strays(scene):
    scene.site.body["seq"] += scene.rng.choice([1, 2, 3, 900, -1, -2, -5])


@fault("seq-order", BACKEND_FRAME, in_transit=True)
def frame_is_dropped(scene):
    following = scene.later(seq=...)[0]
    scene.remove([scene.site])
    return following


@fault("seq-order", BACKEND_FRAME, in_transit=True)
def frame_is_repeated(scene):
    return scene.add_copy(scene.site)


@fault("seq-order", where(lambda s: s.is_amid() and s.frames[s.index + 1].side == "backend",
                          instance_id=...), in_transit=True)
def frames_are_swapped(scene):
    following = scene.later(seq=...)[0]
    scene.site.body, following.body = following.body, scene.site.body


@fault("wire/invalid-json", ANY_FRAME, in_transit=True)
def line_is_broken(scene):
    scene.site.body = None


@fault("instance-changed", BACKEND_FRAME)
def instance_changes(scene):
    for frame in [scene.site, *scene.later(instance_id=...)[:scene.rng.choice([0, 3, None])]]:
        frame.body["instance_id"] = "another"


@fault("envelope", where(), in_transit=True)
def envelope_member_is_mistyped(scene):
    names = ["protocol", "version", "method", "params", "instance_id", "seq", "type", "event",
             "data"]
    scene.site.body[scene.rng.choice([name for name in names if name in scene.site.body])] = [1]


@fault("message-shape", where(lambda s: s.site["event"] in (
    "input.persisted", "message.delta", "message.reconcile", "activity", "run.finished")))
def event_lacks_a_member(scene):
    data = scene.site.body["data"]
    del data[scene.rng.choice([name for name in data if name not in ("revision", "error_code")])]


@fault("message-shape", where(method=..., session_id=...))
def request_member_is_mistyped(scene):
    params = scene.site.body["params"]
    params[scene.rng.choice([name for name in params if name != "cursor"])] = 7


@fault("message-shape", where(lambda s: s.site["accepted"] or s.site["revision"]
                              or s.site["limits"], type="response"))
def result_lacks_a_member(scene):
    result = scene.site.body["result"]
    del result[scene.rng.choice(list(result))]


@fault("request-id-reused", CALM)
def id_is_used_again(scene):
    return scene.add_exchange("status", name=scene.rng.choice(scene.earlier(method=...))["id"])[0]


@fault("response-unmatched", where(type="response"))
def request_is_answered_twice(scene):
    return scene.add_copy(scene.site, scene.rng.choice([scene.site, *scene.later()]))


@fault("request-unanswered", where(lambda s: s.reply_to(s.site)["code"], method=...))
def refusal_is_never_sent(scene):
    scene.remove([scene.reply_to(scene.site)])


@fault("initialize-order", CALM)
def initialize_succeeds_twice(scene):
    result = scene.earlier(limits=...)[0].body["result"]
    return scene.add_exchange("initialize", result=result)[1]


@fault("capability", CALM)
def opt_in_method_succeeds(scene):
    return scene.add_exchange("session.discover", result={})[1]


@fault("capability", IN_RUN)
def opt_in_event_comes(scene):
    frame = scene.add_copy(scene.site)
    frame.body.update(event="client.tool.call", data=scene.ids())
    return frame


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


def is_uncancelled(scene):
    return not scene.earlier(method="turn.cancel", run_id=scene.site["run_id"])


def is_undisturbed(scene):
    return scene.is_in_run() and is_uncancelled(scene)


@fault("stale-run-wrong", where(lambda s: is_undisturbed(s) and s.later(
    event="message.delta", run_id=s.site["run_id"])))
def live_run_is_called_stale(scene):
    _, reply = scene.add_exchange("turn.cancel", scene.ids())
    reply.body["error"]["code"] = "stale_run"
    return reply


FRESH_APPROVAL = where(is_undisturbed, event=..., approval_id=...)


@fault("stale-approval-wrong", FRESH_APPROVAL)
def pending_approval_is_called_stale(scene):
    _, reply = scene.add_exchange("approval.answer", {**scene.site.body["data"], "allow": True})
    reply.body["error"]["code"] = "stale_approval"
    return reply


@fault("approval-overlap", where(lambda s: is_undisturbed(s) and not s.earlier(
    event=..., approval_id=..., run_id=s.site["run_id"]), event=..., approval_id=...))
def approval_takes_a_full_slot(scene):
    scene.add_copy(scene.site, scene.frames[scene.index - 1], approval_id="forgotten")


def of_message(scene, event, **members):
    return scene.later(event=event, message_id=scene.site["message_id"], **members)


@fault("delta-order", DELTA)
def delta_parts_jump(scene):
    for frame in [scene.site, *of_message(scene, "message.delta")]:
        frame.body["data"]["part"] += 1


@fault("delta-order", DELTA)
def delta_is_sent_twice(scene):
    return scene.add_copy(scene.site)


@fault("reconcile-order", where(event="message.reconcile", last_part=False))
def snapshot_lacks_a_part(scene):
    following = of_message(scene, "message.reconcile")[0]
    scene.remove([scene.site])
    return following


@fault("reconcile-order", where(lambda s: s.site["part"], event="message.reconcile"))
def partial_changes_within_a_snapshot(scene):
    scene.site.body["data"]["partial"] ^= True


FINAL = {"event": "message.reconcile", "last_part": True, "partial": False}


@fault("reconcile-after-final", where(is_uncancelled, **FINAL))
def message_is_reopened(scene):
    frame = scene.add_copy(scene.site, part=0, partial=True)
    frame.body["event"] = scene.rng.choice(["message.delta", "message.reconcile"])
    return frame


@fault("reconcile-incomplete", where(Scene.completes, **FINAL))
def snapshot_never_ends(scene):
    scene.site.body["data"]["last_part"] = False
    return scene.finish()


@fault("reconcile-missing", where(Scene.completes, event="message.delta"))
def deltas_are_never_reconciled(scene):
    scene.remove(of_message(scene, "message.reconcile"))
    return scene.finish()


@fault("reconcile-left-partial", where(Scene.completes, event="message.delta"))
def message_is_left_partial(scene):
    for frame in of_message(scene, "message.reconcile"):
        frame.body["data"]["partial"] = True
    return scene.finish()


@fault("reconcile-text", where(lambda s: of_message(s, **FINAL), event="message.delta"))
def final_text_differs(scene):
    scene.site.body["data"]["text"] = "retracted"
    return of_message(scene, **FINAL)[0]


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


@fault("history-page", PAGE)
def page_is_of_something_else(scene):
    scene.site.body["result"][scene.rng.choice(["session_id", "revision"])] = "another"


@fault("history-cursor", PAGE)
def page_contradicts_its_cursor(scene):
    scene.site.body["result"]["complete"] ^= True


@fault("history-during-run", IN_RUN)
def history_is_asked_for_during_a_run(scene):
    return scene.add_exchange("history.page", {"session_id": "s", "revision": "r"})[0]


MAY_GROW = where(lambda s: s.is_in_service()
                 and (s.site.side == "backend" or s.reply_to(s.site)["code"]))


@fault("limit-frame-bytes", MAY_GROW)
def frame_is_too_long(scene):
    scene.site.body["padding"] = "x" * LIMITS["frame_bytes"]


@fault("limit-json-depth", MAY_GROW)
def frame_is_too_deep(scene):
    for _ in range(LIMITS["json_depth"]):
        scene.site.body["padding"] = [scene.site.body.get("padding")]


@fault("limit-id-bytes", CALM)
def id_has_a_wrong_size(scene):
    return scene.add_exchange("status", name=scene.rng.choice(["", "é" * 6 + "x"]))[0]


@fault("limit-prompt-bytes", CALM)
def prompt_is_too_long(scene):
    return scene.add_exchange("turn.start", {"session_id": "s", "prompt": "é" * 24 + "x"})[0]


@fault("limit-chunk-bytes", where(event=..., text=...))
def chunk_is_too_long(scene):
    room = LIMITS["content_chunk_bytes"] - len(scene.site["text"].encode())
    scene.site.body["data"]["text"] += " " * (room + 1)


@fault("limit-history-entries", where(lambda s: s.site["entries"]))
def page_has_too_many_entries(scene):
    entry = {**scene.site["entries"][0], "text": ""}
    scene.site.body["result"]["entries"] = [entry] * (LIMITS["history_page_entries"] + 1)


@fault("limit-requests", where(lambda s: not s.later()))
def one_request_too_many(scene):
    scene.earlier(limits=...)[0]["limits"]["requests_per_child"] = len(scene.earlier(method=...))
    return scene.add_exchange("status")[0]


@fault("limit-pending", CALM)
def too_many_requests_are_open(scene):
    request = scene.site
    for count in range(LIMITS["pending_responses"] + 1):
        request, _ = scene.add_exchange("status", after=request, name=f"extra-{count}")
    return request
