#include "cli/magitap_masker.h"

#include <stdlib.h>

#include "base/mem.h"
#include "base/vec.h"
#include "engine/describe.h"
#include "engine/detect.h"

typedef struct {
  const char *name;
  Describer *describer;
} DetectedPack;

typedef struct {
  /* Not shared between traces: one that runs out of memory may leave it locked. */
  Catalog *catalog;
  Detector *detector;
  unsigned offered;
  /* Every pack that the frames have pointed to. To mask too much is the safer mistake. */
  VEC(DetectedPack) packs;
} Masker;

static void *open_masker(void) {
  Masker *masker = MEM_NEW(Masker);
  masker->catalog = catalog_new();
  masker->detector = detector_new(masker->catalog);
  return masker;
}

static void close_masker(void *state) {
  Masker *masker = state;
  VEC_EACH (pack, &masker->packs)
    describer_free(pack->describer);
  VEC_FREE(&masker->packs);
  detector_free(masker->detector);
  catalog_free(masker->catalog);
  free(masker);
}

static void add_pack(Masker *masker, const char *name) {
  if (!name)
    return;
  VEC_EACH (pack, &masker->packs)
    if (strcmp(pack->name, name) == 0)
      return;
  Failure failure = {0};
  const Program *program = catalog_program(masker->catalog, name, &failure);
  failure_clear(&failure);
  /* The tests compile every built-in pack, so only a lack of memory is left as a cause. */
  if (!program)
    mem_exhausted();
  DetectedPack pack = {name, describer_new(program)};
  VEC_PUSH(&masker->packs, pack);
}

static void detect(Masker *masker, const JsonNode *frame, Side side) {
  Item item = {.kind = ITEM_FRAME, .side = side, .time = NO_TIME, .value = frame};
  detector_offer(masker->detector, &item);
  const char *rival;
  add_pack(masker, detector_verdict(masker->detector, &rival));
  add_pack(masker, rival);
  masker->offered++;
}

static void mask_frame(void *state, const JsonNode *frame, Side side, char *text) {
  Masker *masker = state;
  /* JSON in log lines is offered too, and must not use up the chance to be recognised. */
  if (masker->offered < DETECT_FRAMES || !masker->packs.count)
    detect(masker, frame, side);
  VEC_EACH (pack, &masker->packs)
    describe_mask_secrets(pack->describer, frame, side, text);
}

const PathMasker magitap_masker = {open_masker, mask_frame, close_masker};
