#include "diff/print.h"
#include "json/output.h"

static const char *const kind_names[] = {"added", "missing", "moved", "changed", "outcome"};
static const char *const version_names[] = {"old", "new"};

static json_t *subject_json(const Topic *topic) {
  const Topic *connection = topic;
  while (connection->item && topic->item->conn.size)
    connection = connection->owner;
  return json_pack("{so so so so}", "connection",
                   json_of_name(connection->item ? (Str){0} : connection->about), "side",
                   json_of_text(topic->item ? side_name(topic->item->side) : NULL), "label",
                   json_of_name(topic->label), "about", json_of_name(topic->about));
}

static json_t *message_json(const Topic *topic, DifferenceKind kind) {
  if (!topic || !topic->item)
    return json_null();
  bool is_shown = topic->value && kind != DIFFERENCE_CHANGED;
  json_t *message = json_pack("{so so so so}", "frame", json_of_ordinal(topic->item->frame), "line",
                              json_of_ordinal(topic->item->start.line), "json",
                              json_of_name(is_shown ? json_text(topic->value) : (Str){0}), "text",
                              json_of_name(buf_str(&topic->text)));
  json_set_count(message, "pieces", topic->pieces);
  return message;
}

static json_t *difference_json(const Difference *difference) {
  const Topic *subject = difference->subject;
  json_t *object = json_pack("{ss}", "kind", kind_names[difference->kind]);
  json_object_update_new(object, subject_json(subject));
  json_object_set_new(object, "reply",
                      json_boolean(subject->item && subject != difference->topics[OLD] &&
                                   subject != difference->topics[NEW]));
  for (int version = OLD; version <= NEW; version++)
    json_object_set_new(object, version_names[version],
                        message_json(difference->topics[version], difference->kind));
  if (difference->kind == DIFFERENCE_ADDED || difference->kind == DIFFERENCE_MISSING)
    json_set_count(object, "messages_under", subject->descendants);
  if (difference->kind == DIFFERENCE_OUTCOME)
    json_object_set_new(object, "outcome",
                        json_pack("{so so}", "old", json_of_str(difference->outcomes[OLD]), "new",
                                  json_of_str(difference->outcomes[NEW])));
  json_t *changes = json_array();
  VEC_EACH (change, &difference->changes)
    json_array_append_new(changes, json_pack("{so so so}", "path", json_of_str(change->path), "old",
                                             json_of_name(change->values[OLD]), "new",
                                             json_of_name(change->values[NEW])));
  json_object_set_new(object, "changes", changes);
  return object;
}

static json_t *finding_json(const FindingShift *shift) {
  const Finding *example = shift->example;
  json_t *object = json_pack("{ss so so}", "rule", shift->rule->id, "message",
                             json_of_name(example ? example->message : (Str){0}), "frame",
                             json_of_ordinal(example ? example->location.frame : 0));
  for (int version = OLD; version <= NEW; version++)
    json_set_count(object, version_names[version], shift->counts[version]);
  return object;
}

static json_t *latency_json(const LatencyShift *shift) {
  json_t *object = subject_json(shift->subject);
  json_object_del(object, "connection");
  json_set_count(object, "calls", shift->count);
  json_set_count(object, "old_us", (uint64_t)shift->medians[OLD]);
  json_set_count(object, "new_us", (uint64_t)shift->medians[NEW]);
  return object;
}

void print_json(Page *page, const Comparison *comparison) {
  json_t *document = json_pack("{si sb}", "version", 1, "same", !comparison_differs(comparison));
  for (int version = OLD; version <= NEW; version++) {
    const Transcript *transcript = &comparison->outlines[version].transcript;
    json_t *input = json_pack("{so so}", "path", json_of_text(transcript->input->name), "protocol",
                              json_of_text(protocol_name(transcript->check.program)));
    json_set_count(input, "frames", transcript->check.frames);
    json_object_set_new(document, version_names[version], input);
  }
  json_t *differences = json_array();
  json_t *findings = json_array();
  json_t *latencies = json_array();
  VEC_EACH (difference, &comparison->differences)
    json_array_append_new(differences, difference_json(difference));
  VEC_EACH (shift, &comparison->findings)
    json_array_append_new(findings, finding_json(shift));
  VEC_EACH (shift, &comparison->latencies)
    json_array_append_new(latencies, latency_json(shift));
  json_object_set_new(document, "differences", differences);
  json_object_set_new(document, "findings", findings);
  json_object_set_new(document, "latency", latencies);
  json_add_document(&page->text, document);
}
