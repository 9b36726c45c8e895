#include "lang/rule.h"

static const char *const severity_names[] = {"note", "warning", "error"};

const char *severity_name(Severity severity) {
  return severity_names[severity];
}

bool severity_from_name(Str name, Severity *severity) {
  for (Severity known = SEVERITY_NOTE; known <= SEVERITY_ERROR; known++) {
    if (str_is(name, severity_names[known])) {
      *severity = known;
      return true;
    }
  }
  return false;
}
