#include "lang/syntax.h"

const Method *method_named(const Decl *table, Value name) {
  const Method *const *method =
      name.kind == VALUE_STRING ? map_get(&table->methods_by_name, value_text(name)) : NULL;
  return method ? *method : NULL;
}

const Type *method_shape(const Method *method, uint32_t part) {
  return !method ? NULL : part == METHOD_RESULT ? method->result : method->params;
}

const Value *method_attribute(const Expr *part, Value name) {
  static const Value absent;
  const Method *method = method_named(part->decl, name);
  const Expr *attribute = method ? method->attributes : NULL;
  while (attribute && attribute->field != part->field)
    attribute = attribute->next;
  return attribute ? &attribute->left->constant : &absent;
}

bool exchange_takes(const ExchangeSpec *exchange, From sender, bool is_reply) {
  From own = is_reply ? exchange->reply.from : exchange->request.from;
  From other = is_reply ? exchange->request.from : exchange->reply.from;
  return sender != FROM_ANYONE && (own == FROM_ANYONE || own == sender) && other != sender;
}
