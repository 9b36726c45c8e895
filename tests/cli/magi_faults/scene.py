"""How a fault finds its place in a conversation, and changes the frames there."""
import copy
from dataclasses import dataclass

from magi_talk import ENVELOPE, Frame, in_parts, number

FAULTS = []


@dataclass
class Fault:
    name: str
    rule: str  # None for a legal race
    is_site: object
    apply: object  # changes the frames, and gives the one to be reported if that is not the site
    is_in_transit: bool  # it strikes after the frames were numbered
    is_scripted: bool = False  # only what precedes it varies, so it needs fewer seeds


def fault(rule, is_site, in_transit=False):
    def register(apply):
        FAULTS.append(Fault(apply.__name__, rule if "/" in rule else f"magi/{rule}", is_site, apply,
                            in_transit))
    return register


def add_variants(rule, is_site, apply, variants):
    """One fault for each name in `variants`, whose value `apply` gets after the scene."""
    for name, value in variants.items():
        FAULTS.append(Fault(name, rule and f"magi/{rule}", is_site,
                            lambda scene, value=value: apply(scene, value), False, True))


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

    def event(self, event, **data):
        """A new one, of the site's run."""
        return self.from_backend(type="event", event=event, data={**self.ids(), **data})

    def go_on(self, *events):
        """Appends events of the site's run, each a name and its data. Gives the frames."""
        return [self.add(self.event(name, **data), self.frames[-1]) for name, data in events]

    def remove(self, frames):
        self.frames[:] = [frame for frame in self.frames if frame not in frames]

    def ids(self):
        return {key: self.site[key] for key in ("session_id", "run_id")}


def has(frame, **members):
    """`...` stands for any value."""
    for key, value in members.items():
        if frame[key] is None if value is ... else frame[key] != value:
            return False
    return True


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


def is_uncancelled(scene):
    return not scene.earlier(method="turn.cancel", run_id=scene.site["run_id"])


def is_undisturbed(scene):
    return scene.is_in_run() and is_uncancelled(scene)


def deltas(texts, message="extra"):
    return [("message.delta", {"message_id": message, "part": part, "text": text})
            for part, text in enumerate(texts)]


def snapshot(text, message="extra"):
    return [("message.reconcile", {"message_id": message, "partial": False, **part})
            for part in in_parts(text)]


def activity(state, name="bash", activity_id="extra"):
    return [("activity", {"activity_id": activity_id, "kind": "tool", "name": name, "state": state,
                          "summary": state})]


def tool(name="bash", activity_id="extra", end="completed"):
    return activity("started", name, activity_id) + activity(end, name, activity_id)


def finish(outcome="completed"):
    return [("run.finished", {"outcome": outcome, "persistence": "durable"})]


RUN_BEGINS = where(is_undisturbed, event="input.persisted")
ANY_FRAME = where(Scene.is_amid)
BACKEND_FRAME = where(Scene.is_amid, instance_id=...)
CALM = where(Scene.is_calm, event=...)
IN_RUN = where(Scene.is_in_run)
DELTA = where(event="message.delta")
PAGE = where(entries=...)
