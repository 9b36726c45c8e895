#include "engine/facts.h"

#include "engine/ledger.h"

Value value_of_side(Side side) {
  return side == SIDE_CLIENT    ? value_string(STR("client"))
         : side == SIDE_BACKEND ? value_string(STR("backend"))
                                : ABSENT;
}

Side side_of_value(Value value) {
  return value.kind == VALUE_STRING ? side_from_name(value_text(value)) : SIDE_NONE;
}

Value fact_value(Machine *machine, Fact fact) {
  const Item *item = machine->item;
  switch (fact) {
  case FACT_SIDE:
    return value_of_side(machine->subject.side);
  case FACT_PEER:
    return value_of_side(side_peer(machine->subject.side));
  case FACT_TIME:
    return item->time == NO_TIME ? ABSENT : value_integer(item->time);
  case FACT_FRAME_NUMBER:
    return item->frame ? value_integer((int64_t)(item->frame - item->frames_elsewhere)) : ABSENT;
  case FACT_FRAME_SIZE:
    return item->size ? value_integer((int64_t)item->size) : ABSENT;
  case FACT_RECORD:
    return machine_value_of(machine, item->record);
  case FACT_FRAMING:
    return item->framing == FRAMING_AUTO ? ABSENT : value_word(framing_name(item->framing));
  case FACT_FRAME_HEADER:
    return item->header.size ? value_string(item->header) : ABSENT;
  case FACT_FORM:
    return value_word(form_name(machine->ledger->facts->form));
  case FACT_CAUSAL:
    return value_boolean(machine->ledger->facts->is_causal);
  case FACT_ENDING:
    return machine->ledger->is_ending ? value_word(ending_name(machine->ledger->ending)) : ABSENT;
  case FACT_ERRORS_RAISED:
    return value_integer((int64_t)machine->ledger->errors_raised);
  case FACT_HTTP_EXCHANGE:
    return item->http.exchange ? value_integer(item->http.exchange) : ABSENT;
  case FACT_HTTP_SHARED:
    return item->http.exchange ? value_boolean(item->http.is_shared) : ABSENT;
  case FACT_STDERR_TAIL:
    return value_string(stderr_tail_text(&machine->ledger->stderr_tail, &machine->scratch));
  }
  return ABSENT;
}
