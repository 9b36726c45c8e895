#include "wire/gap.h"

#include "base/mem.h"
#include "wire/flaw.h"

static const struct {
  const char *name, *flaw, *detail;
} causes[] = {
    [GAP_DROPPED] = {NULL, FLAW_GAP, "the recorder dropped messages here"},
    [GAP_START] = {"start", FLAW_GAP, "the log starts after the conversation did"},
    [GAP_OMITTED] = {"omitted", FLAW_GAP, "the log lacks messages here, or they cannot be read"},
    [GAP_OVERLAP] = {"overlap", FLAW_GAP,
                     "two runs of the server may be mixed from here on, so each message is checked "
                     "only by itself"},
    [GAP_SILENT] =
        {"silent", FLAW_GAP,
         "the log has no message from the backend: it never answered, or its lines were left out"},
    [GAP_CLIPPED] = {"clipped", FLAW_CLIPPED, "the log has only a part of this message"},
    [GAP_UNPARSED] = {"unparsed", FLAW_NOISE, "the client could not parse a line"},
};

const char *gap_cause_name(GapCause cause) {
  return causes[cause].name;
}

GapCause gap_cause_of(const JsonNode *event) {
  const JsonNode *name = json_member(event, "cause");
  for (GapCause cause = GAP_START; cause < COUNT_OF(causes); cause++)
    if (json_is_text(name, str_from(causes[cause].name)))
      return cause;
  return GAP_DROPPED;
}

Flaw gap_flaw(Buf *detail, const JsonNode *event) {
  GapCause cause = gap_cause_of(event);
  Flaw flaw = {causes[cause].flaw, causes[cause].detail, .lost_frame = true,
               .starts_overlap = cause == GAP_OVERLAP};
  const JsonNode *said = json_member(event, "detail");
  if (json_is(said, NODE_STRING)) {
    Arena arena = {0};
    flaw.detail =
        flaw_new(detail, flaw.kind, "%s: %.*s", flaw.detail, STR_ARG(json_decoded(said, &arena)))
            .detail;
    arena_free(&arena);
  }
  return flaw;
}
