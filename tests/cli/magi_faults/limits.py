"""Faults against the limits that initialize gives."""
from magi_talk import LIMITS

from .scene import CALM, fault, where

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


@fault("limit-history-entries", where(lambda s: s.site["entries"] and s.site["complete"]))
def page_has_too_many_entries(scene):
    filler = {"kind": "activity", "part": 0, "last_part": True, "partial": False, "text": ""}
    scene.site["entries"].extend({**filler, "message_id": f"filler-{count}"}
                                 for count in range(LIMITS["history_page_entries"]))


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
