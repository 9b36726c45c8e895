#include "engine/detect.h"

#include "engine/eval.h"

typedef struct {
  size_t pack; /* its index in the catalog */
  Machine machine;
  bool has_matched;
} Contender;

struct Detector {
  const Catalog *catalog;
  VEC(Contender) contenders;
};

bool detect_could_be_beaten(const Catalog *catalog, const char *name) {
  for (size_t used = 0; used < catalog_count(catalog); used++)
    for (size_t user = 0; user < catalog_count(catalog); user++)
      if (strcmp(catalog_pack(catalog, used)->name, name) == 0 &&
          catalog_pack(catalog, user)->is_protocol && catalog_uses(catalog, user, used))
        return true;
  return false;
}

Detector *detector_new(Catalog *catalog) {
  Detector *detector = MEM_NEW(Detector);
  detector->catalog = catalog;
  for (size_t i = 0; i < catalog_count(catalog); i++) {
    /* catalog_verify has reported any mistake. */
    Failure mistake = {0};
    const Program *program =
        catalog_pack(catalog, i)->is_protocol ? catalog_detector(catalog, i, &mistake) : NULL;
    failure_clear(&mistake);
    if (!program)
      continue;
    Contender contender = {.pack = i};
    machine_init(&contender.machine, program);
    VEC_PUSH(&detector->contenders, contender);
  }
  return detector;
}

void detector_free(Detector *detector) {
  if (!detector)
    return;
  VEC_EACH (contender, &detector->contenders)
    machine_free(&contender->machine);
  VEC_FREE(&detector->contenders);
  free(detector);
}

void detector_offer(Detector *detector, const Item *frame) {
  VEC_EACH (contender, &detector->contenders) {
    Machine *machine = &contender->machine;
    machine_enter(machine, frame);
    VEC_EACH (detect, &machine->program->detects)
      contender->has_matched = contender->has_matched || eval_test(machine, *detect);
  }
}

static bool is_beaten(const Detector *detector, const Contender *contender) {
  VEC_EACH (other, &detector->contenders)
    if (other->has_matched && catalog_uses(detector->catalog, other->pack, contender->pack))
      return true;
  return false;
}

const char *detector_verdict(const Detector *detector, const char **rival) {
  const char *winner = NULL;
  *rival = NULL;
  VEC_EACH (contender, &detector->contenders)
    if (contender->has_matched && !*rival && !is_beaten(detector, contender))
      *(winner ? rival : &winner) = catalog_pack(detector->catalog, contender->pack)->name;
  return winner;
}
