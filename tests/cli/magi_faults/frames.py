"""Faults of envelopes, shapes, numbering and pairing."""
from .scene import ANY_FRAME, BACKEND_FRAME, CALM, fault, where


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


@fault("message-shape", where(lambda s: s.site["method"] not in ("session.open", "selection.set"),
                              method=..., session_id=...))
def request_member_is_mistyped(scene):
    params = scene.site.body["params"]
    params[scene.rng.choice([name for name in params if name != "cursor"])] = 7


@fault("message-shape", where(lambda s: s.site["accepted"] or s.site["limits"] or (
    s.site["revision"] and s.site.request["method"] != "session.open"), type="response"))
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
