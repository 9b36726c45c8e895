#include "engine/raise.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "engine/eval.h"
#include "engine/excerpt.h"
#include "engine/facts.h"
#include "engine/ledger.h"
#include "engine/location.h"
#include "engine/schemas.h"
#include "engine/wording.h"
#include "secrets/secrets.h"
#include "wire/flaw.h"

void raise_count_test(Machine *machine, const FindingSpec *spec) {
  machine->ledger->tallies[spec->rule->rule.index]->exercised++;
}

static bool is_waived(Machine *machine, const FindingSpec *spec) {
  for (const Decl *waiver = spec->rule->attached; waiver; waiver = waiver->next_attached) {
    machine->locals[waiver->parameters->slot] = spec->at ? eval(machine, spec->at) : ABSENT;
    if (eval_test(machine, waiver->expr))
      return true;
  }
  return false;
}

static bool has_message(const Expr *test) {
  return test->kind == EXPR_IS || expr_is_schema_test(test);
}

/* The `is` or the test against a JSON Schema that made the condition fail, or NULL. Of
 * alternatives, the last is the one that is required. */
static const Expr *failed_shape_test(Machine *machine, const Expr *condition) {
  while (condition && (condition->kind == EXPR_AND || condition->kind == EXPR_OR)) {
    bool is_left = condition->kind == EXPR_AND
                       ? eval_condition(machine, condition->left) == VERDICT_NO
                       : has_message(condition->left) && !has_message(condition->right);
    condition = is_left ? condition->left : condition->right;
  }
  bool is_shape_test = condition && condition->kind == EXPR_IS && shape_tested(machine, condition);
  return is_shape_test || (condition && expr_is_schema_test(condition)) ? condition : NULL;
}

static ShapeMismatch mismatch_of(Machine *machine, const Expr *test) {
  return test->kind == EXPR_IS ? shape_mismatch(machine, shape_tested(machine, test),
                                                eval(machine, test->left), test->slot)
                               : schemas_call_mismatch(machine, test);
}

/* Where the finding points. `*node` is the value there, when that lies in the current frame. */
static Location choose_location(Machine *machine, const FindingSpec *spec, const Expr *condition,
                                const ShapeMismatch *mismatch, const JsonNode **node) {
  if (spec->at) {
    Location location = location_of_expr(machine, spec->at, node);
    if (location.line)
      return location;
    *node = location_culprit(machine, spec->at);
  } else {
    *node = mismatch->value.origin ? machine_origin(machine, mismatch->value)
                                   : location_culprit(machine, condition);
  }
  if (*node)
    return location_of_node(machine, *node);
  *node = machine_origin(machine, machine->subject.value);
  return *location_of_subject(machine);
}

static Side blamed_side(Machine *machine, const FindingSpec *spec, Side by_default) {
  Side side = spec->blame ? side_of_value(eval(machine, spec->blame)) : by_default;
  return side == SIDE_STDERR ? SIDE_BACKEND : side;
}

static Severity graded(Machine *machine, const FindingSpec *spec) {
  Severity most = spec->rule->rule.severity;
  Severity asked = most;
  Value name = spec->severity ? eval(machine, spec->severity) : ABSENT;
  if (name.kind == VALUE_STRING)
    severity_from_name(value_text(name), &asked);
  return MIN_OF(asked, most);
}

/* A copy for the result, with secrets masked. */
static Str keep_text(Machine *machine, Str text) {
  Str copy = arena_str(&machine->ledger->result->arena, text);
  secrets_mask_all((char *)copy.data, copy.size);
  return copy;
}

static Str keep_string(Machine *machine, Value string) {
  return keep_text(machine, string.kind == VALUE_STRING ? value_text(string) : STR(""));
}

static Related cite_keyword(Machine *machine, const ShapeMismatch *mismatch) {
  Str label = STR("the keyword in the schema");
  if (!mismatch->keyword_file)
    return ledger_related(machine->ledger, mismatch->keyword, label);
  return (Related){
      mismatch->keyword, label,
      arena_str(&machine->ledger->result->arena, str_from(mismatch->keyword_file)).data};
}

static void add_evidence(Machine *machine, const FindingSpec *spec, const ShapeMismatch *mismatch,
                         Finding *finding) {
  size_t count = mismatch->keyword.line > 0;
  for (const Evidence *evidence = spec->evidence; evidence; evidence = evidence->next)
    count++;
  Related *related = arena_alloc(&machine->ledger->result->arena, count * sizeof *related);
  finding->related = related;
  if (mismatch->keyword.line)
    related[finding->related_count++] = cite_keyword(machine, mismatch);
  for (const Evidence *evidence = spec->evidence; evidence; evidence = evidence->next) {
    const JsonNode *node;
    Location location = location_of_expr(machine, evidence->target, &node);
    if (!location.line)
      continue;
    machine->is_wording = true;
    Str label = keep_string(machine, eval(machine, evidence->label));
    machine->is_wording = false;
    related[finding->related_count++] = ledger_related(machine->ledger, location, label);
  }
}

/* These two cost as much as the frame is large, and one frame may have a thousand findings. */
static Str frame_label(Machine *machine) {
  Ledger *ledger = machine->ledger;
  if (!ledger->label.data)
    ledger->label = keep_text(
        machine, describe_frame(ledger->describer, machine->root, machine->item->side).label);
  return ledger->label;
}

static uint32_t first_line_width(Ledger *ledger, const JsonNode *node, Str value) {
  if (ledger->measured_node != node)
    ledger->measured_width = (uint32_t)utf8_count(excerpt_first_line(value));
  ledger->measured_node = node;
  return ledger->measured_width;
}

static void add_node_details(Machine *machine, const JsonNode *node, Finding *finding) {
  Str masked = ledger_masked_text(machine);
  Str value = {masked.data + (node->text - machine->root->text), node->size};
  finding->excerpt = excerpt_cut(masked, value, &machine->ledger->result->arena);
  if (machine->item->value_is_in_source)
    finding->end_column = finding->location.column + first_line_width(machine->ledger, node, value);
  if (machine->item->kind != ITEM_FRAME)
    return;
  Buf pointer = {0};
  json_add_pointer(&pointer, machine->root, node);
  if (pointer.size <= LIMIT_POINTER_BYTES)
    finding->pointer = keep_text(machine, buf_str(&pointer));
  buf_free(&pointer);
  finding->label = frame_label(machine);
}

static void add_details(Machine *machine, const JsonNode *node, Finding *finding) {
  const Item *item = machine->item;
  finding->end_column = finding->location.column + 1;
  if (node) {
    add_node_details(machine, node, finding);
  } else if (!item->value && item->text.size && finding->location.line == item->start.line) {
    Str masked = ledger_masked_text(machine);
    Str focus = {masked.data + machine->ledger->focus, machine->ledger->focus_size};
    finding->excerpt = excerpt_cut(masked, focus, &machine->ledger->result->arena);
  }
}

/* A finding about a value that the recorder hid or left out may be about the placeholder alone.
 * Without a node, the value may be in a frame that a pack kept to check it later. */
static bool is_at_placeholder(const Machine *machine, const JsonNode *node) {
  const Flaw *flaw = &machine->item->flaw;
  if (node)
    return flaw_is_placeholder(flaw) && str_find(json_text(node), str_from(flaw->detail));
  Value subject = machine->subject.value;
  return machine->ledger->placeholder.size && subject.kind == VALUE_JSON && !subject.origin &&
         str_find(json_text(subject.node), machine->ledger->placeholder);
}

/* Where a log mixes two connections, any other frame may belong to the other one. So may any other
 * event of HTTP, which has no frame number to be told apart by. */
static bool rests_on_other_frames(Machine *machine, const FindingSpec *spec, Location location) {
  uint64_t frame = location_of_node(machine, NULL).frame;
  const Item *item = machine->item;
  bool is_http_event = item && item->http.exchange && item->kind != ITEM_FRAME;
  bool is_elsewhere = location.frame != frame || (is_http_event && spec->evidence);
  for (const Evidence *evidence = spec->evidence; evidence; evidence = evidence->next) {
    const JsonNode *node;
    is_elsewhere |= location_of_expr(machine, evidence->target, &node).frame != frame;
  }
  return is_elsewhere;
}

void raise_finding(Machine *machine, const FindingSpec *spec, const Expr *condition) {
  if (is_waived(machine, spec))
    return;
  /* Explaining a mismatch can cost as much as its schema is large, so a finding that will only be
   * counted goes without. */
  const RuleTally *tally = machine->ledger->tallies[spec->rule->rule.index];
  bool may_be_shown = tally->setting.is_enabled && tally->found < LIMIT_FINDINGS_PER_RULE;
  const Expr *test = may_be_shown ? failed_shape_test(machine, condition) : NULL;
  ShapeMismatch mismatch = test ? mismatch_of(machine, test) : (ShapeMismatch){0};
  const JsonNode *node;
  Location location = choose_location(machine, spec, condition, &mismatch, &node);
  if (is_at_placeholder(machine, node) ||
      (machine->ledger->has_overlap && rests_on_other_frames(machine, spec, location)))
    return;
  /* Evidence may lie in an earlier input, but a finding is placed in the one that is checked. */
  if (location.connection < machine->first_connection)
    location = location_of_node(machine, NULL);
  Finding finding = {
      .rule = &spec->rule->rule,
      .severity = graded(machine, spec),
      .side = blamed_side(machine, spec, location.side),
      .location = location,
  };
  bool is_wanted = ledger_admit(machine->ledger, finding.rule, &finding.severity, finding.side);
  if (is_wanted) {
    machine->is_wording = true;
    finding.message =
        keep_string(machine, spec->message ? eval(machine, spec->message)
                             : test        ? wording_mismatch(machine, &mismatch,
                                                       test->left ? test->left : test->items)
                                           : value_word(finding.rule->title));
    machine->is_wording = false;
    add_evidence(machine, spec, &mismatch, &finding);
    add_details(machine, node, &finding);
  }
  if (spec->is_absorbing)
    ledger_absorb(machine->ledger, is_wanted ? &finding : NULL);
  if (is_wanted)
    ledger_add(machine->ledger, &finding);
}
