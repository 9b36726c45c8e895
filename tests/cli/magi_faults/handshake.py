"""Faults of initialize, capabilities and client tools."""
from magi_talk import CLIENT_TOOL

from .scene import CALM, fault, where


@fault("initialize-order", CALM)
def initialize_succeeds_twice(scene):
    result = scene.earlier(limits=...)[0].body["result"]
    return scene.add_exchange("initialize", result=result)[1]


@fault("capability", CALM)
def opt_in_method_succeeds(scene):
    return scene.add_exchange("session.discover", result={})[1]


@fault("capability", where(lambda s: s.is_in_run() and not s.earlier(client_tools=...)
                           and not s.later(client_tools=...), event=...))
def opt_in_event_comes(scene):
    frame = scene.add_copy(scene.site)
    frame.body.update(event="client.tool.call", data=scene.ids())
    return frame


INITIALIZE = where(lambda s: s.reply_to(s.site)["limits"], method="initialize")
WITH_TOOLS = where(INITIALIZE, client_tools=...)


@fault("limit-capabilities", where(lambda s: s.reply_to(s.site)["code"], method="initialize"))
def too_many_capabilities_are_required(scene):
    scene.site["required_capabilities"].extend(f"c{count}" for count in range(15))


@fault("capability-unasked", where(lambda s: "tool.cards" not in s.site["capabilities"],
                                   limits=...))
def cards_are_advertised_unasked(scene):
    scene.site["capabilities"].append("tool.cards")


@fault("capability-refused", CALM)
def core_method_is_called_unsupported(scene):
    _, reply = scene.add_exchange("session.create")
    reply.body["error"]["code"] = "unsupported_capability"
    return reply


@fault("client-tools", WITH_TOOLS)
def client_tools_are_missing(scene):
    del scene.site.body["params"]["client_tools"]


@fault("client-tools", where(INITIALIZE, client_tools=None))
def client_tools_come_unnegotiated(scene):
    scene.site.body["params"]["client_tools"] = []


@fault("client-tools", WITH_TOOLS)
def client_tool_is_malformed(scene):
    change = scene.rng.choice([{"title": "Find"}, {"timeout_ms": "1 s"}, {"input_schema": None}])
    scene.site["client_tools"][0].update(change)


@fault("client-tools", WITH_TOOLS)
def client_tool_is_declared_twice(scene):
    scene.site["client_tools"].append(CLIENT_TOOL)


@fault("client-tool-unknown", where(event="client.tool.call"))
def undeclared_tool_is_called(scene):
    scene.site.body["data"]["name"] = "client__other"


@fault("client-tool-arguments", where(event="client.tool.call"))
def tool_is_called_with_wrong_arguments(scene):
    scene.site.body["data"]["arguments"] = scene.rng.choice([{"key": 7}, "a"])


@fault("client-tool-schema", WITH_TOOLS)
def tool_has_a_faulty_schema(scene):
    scene.site["client_tools"][0]["input_schema"] = scene.rng.choice([
        {"type": "text"}, {"$ref": "#/$defs/missing"}])


@fault("extra-member", where(lambda s: s.site["method"] in (
    "turn.start", "turn.cancel", "approval.answer")))
def request_has_another_member(scene):
    scene.site.body["params"]["force"] = True
