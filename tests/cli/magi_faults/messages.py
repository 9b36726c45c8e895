"""Faults of deltas and snapshots."""
from magi_talk import SECRET

from .scene import (DELTA, FAULTS, RUN_BEGINS, Fault, Scene, add_variants, deltas, fault, finish,
                    is_uncancelled, snapshot, where)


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


@fault("reconcile-text", where(lambda s: s.site["text"].strip() and of_message(s, **FINAL),
                               event="message.delta"))
def final_text_differs(scene):
    scene.site.body["data"]["text"] = "retracted"
    return of_message(scene, **FINAL)[0]


def ends_a_snapshot(partial):
    """One that has some text in its last part, and is not redacted."""
    def is_site(scene):
        deltas = scene.earlier(event="message.delta", message_id=scene.site["message_id"])
        return len(scene.site["text"].strip()) > 1 and all(d["text"] != SECRET for d in deltas)
    return where(is_site, event="message.reconcile", last_part=True, partial=partial)


def shorten(scene):
    scene.site.body["data"]["text"] = scene.site["text"].strip()[:-1]


FAULTS += [Fault(f"{kind} snapshot is cut short", "magi/reconcile-rewind", ends_a_snapshot(partial),
                 shorten, False) for kind, partial in [("partial", True), ("final", False)]]


def tell(scene, events):
    """From the site on, the conversation is these events and the run's end. Gives the last."""
    scene.remove(scene.later())
    return scene.go_on(*events, *finish("failed"))[-2]


def partial(events):
    return [(name, {**data, "partial": True}) for name, data in events]


SHORT = ["one ", "two ", "three ", "four ", "five"]
LONG = [f"{count:030}" for count in range(150)]

add_variants("reconcile-rewind", RUN_BEGINS, tell, {
    "snapshot lacks several deltas": deltas(SHORT) + snapshot("one three five"),
    "long snapshot lacks its end": deltas(LONG) + snapshot("".join(LONG[:-1]))})
add_variants(None, RUN_BEGINS, tell, {
    "snapshot rewords several deltas": deltas(SHORT) + partial(snapshot("one 2 three 4 five")),
    "long snapshot redacts its end": deltas(LONG) + partial(snapshot("".join(LONG[:-1])
                                                                     + "<redacted>"))})


@fault("reconcile-after-final", where(**FINAL))
def final_text_is_replaced(scene):
    return scene.add_copy(scene.site, part=0, text="Something else.")
