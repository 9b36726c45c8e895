#include "engine/tracer.h"

#include <inttypes.h>

#include "base/text.h"
#include "engine/eval.h"
#include "engine/group.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/wording.h"
#include "lang/probes.h"

struct Tracer {
  void (*write)(Str lines);
  Map entered; /* regions, by their cause and kind: a pack that two programs share counts as one */
  Map told;    /* the lines of the explanation in hand */
  Buf line;
};

Tracer *tracer_new(void (*write)(Str lines)) {
  Tracer *tracer = MEM_NEW(Tracer);
  tracer->write = write;
  return tracer;
}

void tracer_free(Tracer *tracer) {
  if (!tracer)
    return;
  map_free(&tracer->entered);
  buf_free(&tracer->line);
  free(tracer);
}

static void send_line(Tracer *tracer) {
  Buf safe = {0};
  text_add_safe(&safe, buf_str(&tracer->line));
  buf_add_char(&safe, '\n');
  tracer->write(buf_str(&safe));
  buf_free(&safe);
  tracer->line.size = 0;
}

static bool *entered_flag(Tracer *tracer, const Region *region) {
  uintptr_t key[] = {(uintptr_t)region->cause.text.data, region->kind, region->number};
  return MAP_PUT(&tracer->entered, ((Str){(const char *)key, sizeof key}), bool);
}

/* Shows the values that a condition compares or works with, but for constants. */
static void show_operands(Machine *machine, Tracer *tracer, const Expr *expr) {
  if (!expr || expr->kind == EXPR_CONSTANT)
    return;
  if (expr->kind >= EXPR_OR) {
    show_operands(machine, tracer, expr->left);
    show_operands(machine, tracer, expr->kind == EXPR_IS ? NULL : expr->right);
    return;
  }
  Value value = eval(machine, expr);
  machine->is_wording = true;
  Value text = wording_json(machine, value);
  machine->is_wording = false;
  buf_add(&tracer->line, STR("    "));
  span_add_text(&tracer->line, expr->span);
  buf_printf(&tracer->line, " is %.*s", STR_ARG(value_text(text)));
  send_line(tracer);
}

static const char *deadline_outcome(Machine *machine, const Stmt *test) {
  return eval(machine, test->target).kind != VALUE_ROW ? "gets no deadline, since there is no row"
         : machine->item->time == NO_TIME              ? "gets no deadline, since there is no time"
         : value_is_absent(eval(machine, test->value)) ? "has its deadline cancelled"
                                                       : "gets a deadline";
}

static const char *outcome_of(Machine *machine, const Stmt *test) {
  static const char *const verdicts[] = {
      [VERDICT_NO] = "fails",
      [VERDICT_YES] = "holds",
      [VERDICT_UNKNOWN] = "is not exercised, since a side of a comparison is absent or of another "
                          "type",
  };
  return test->kind == STMT_REPORT     ? "is reported"
         : test->kind == STMT_DEADLINE ? deadline_outcome(machine, test)
                                       : verdicts[eval_condition(machine, test->value)];
}

static void show_test(Machine *machine, Tracer *tracer, const Stmt *test, const char *outcome) {
  const CheckGroup *group = machine->ledger->options->group;
  buf_printf(&tracer->line, "%s:%" PRIu64 ": %s %s",
             group->inputs.items[group->inputs.count - 1].name, location_of_subject(machine)->line,
             test->spec->rule->rule.id, outcome);
  send_line(tracer);
  buf_add(&tracer->line, STR("  "));
  span_add_place(&tracer->line, test->span);
  if (test->value) {
    buf_add(&tracer->line, STR(": "));
    span_add_text(&tracer->line, test->value->span);
  }
  send_line(tracer);
  show_operands(machine, tracer, test->value);
}

static Tracer *tracer_of(const Machine *machine) {
  return machine->ledger ? machine->ledger->options->observer.tracer : NULL;
}

static bool is_traced(const Machine *machine, const Stmt *test) {
  return tracer_of(machine) &&
         machine->ledger->tallies[test->spec->rule->rule.index]->setting.is_traced;
}

void tracer_pass(Machine *machine, const Stmt *report) {
  if (is_traced(machine, report))
    show_test(machine, tracer_of(machine), report, "holds, since the reply has its request");
}

void tracer_probe(Machine *machine, const Stmt *probe) {
  Tracer *tracer = tracer_of(machine);
  if (tracer && probe->kind == STMT_PROBE_REGION)
    *entered_flag(tracer, probe->region) = true;
  else if (tracer && is_traced(machine, probe->next))
    show_test(machine, tracer, probe->next, outcome_of(machine, probe->next));
}

static void tell(Tracer *tracer, Span span, const char *before, const char *after) {
  buf_add(&tracer->line, STR("  "));
  span_add_place(&tracer->line, span);
  buf_printf(&tracer->line, ": %s`", before);
  span_add_text(&tracer->line, span);
  buf_printf(&tracer->line, "`%s", after);
  bool *is_told = MAP_PUT(&tracer->told, buf_str(&tracer->line), bool);
  if (!*is_told)
    send_line(tracer);
  tracer->line.size = 0;
  *is_told = true;
}

static bool is_ever_reached(Tracer *tracer, const Program *program, const Decl *subject) {
  for (const Site *site = program->sites; site; site = site->next)
    if (site_subject(site) == subject && *entered_flag(tracer, site->region))
      return true;
  return false;
}

static bool explain_sites(Tracer *tracer, const Program *program, const Decl *subject);

/* For a region that was never entered: names the outermost condition that kept the rules out. */
static void explain_region(Tracer *tracer, const Program *program, const Region *region) {
  static const char *const words[][2] = {
      [REGION_HANDLER] = {"no event matched the handler for ", ""},
      [REGION_PROC] = {"nothing calls ", ""},
      [REGION_THEN] = {"", " never held"},
      [REGION_ELSE] = {"", " always held"},
      [REGION_LOOP] = {"", " was always empty"},
      [REGION_RECOVERY] = {"", " never failed"},
      [REGION_REST] = {"the rules always left at ", ""},
      [REGION_EXCHANGE] = {"no message led to this block of the exchange ", ""},
  };
  while (region->outer && !*entered_flag(tracer, region->outer))
    region = region->outer;
  bool is_callers_doing = !region->outer && !is_ever_reached(tracer, program, region->decl) &&
                          explain_sites(tracer, program, region->decl);
  if (!is_callers_doing)
    tell(tracer, region->cause, words[region->kind][0], words[region->kind][1]);
}

/* False when nothing in the program raises, calls or emits `subject`. */
static bool explain_sites(Tracer *tracer, const Program *program, const Decl *subject) {
  bool *is_done = MAP_PUT(&tracer->told, ((Str){(const char *)&subject, sizeof(uintptr_t)}), bool);
  if (*is_done)
    return true;
  for (const Site *site = program->sites; site; site = site->next) {
    if (site_subject(site) != subject)
      continue;
    *is_done = true;
    if (!*entered_flag(tracer, site->region))
      explain_region(tracer, program, site->region);
    else if (site->stmt->kind == STMT_DEADLINE)
      tell(tracer, site->stmt->target->span, "there never was a time, a duration and the row ", "");
    else if (site->stmt->value)
      tell(tracer, site->stmt->value->span, "a side of a comparison was always absent in ", "");
  }
  return *is_done;
}

void tracer_explain(Tracer *tracer, const Rule *rule) {
  const Program *program = rule->program;
  if (!explain_sites(tracer, program, program->rules.items[rule->index])) {
    buf_add(&tracer->line, STR("  nothing can raise it"));
    send_line(tracer);
  }
  map_free(&tracer->told);
}
