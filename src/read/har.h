/* An HTTP Archive (HAR 1.2), as browsers and mitmproxy save it, as the records of trace format 2.
 *
 * An archive says when each exchange began and how long it took, but not when each event of a
 * stream came. So the exchanges are given whole, one after another in order of their start, and the
 * input counts as unordered. Only what is copied here leaves the file: no cookie, and no
 * credential. */
#pragma once

#include "read/container.h"
#include "wire/record.h"

typedef struct Har Har;

bool har_is_archive(const JsonNode *node);

/* `archive` is the container's latest value, and must stay so. */
Har *har_new(Container *container, const ContainerValue *archive);

/* The record lasts until the next call. */
ReadStatus har_next(Har *har, Record *record, Failure *failure);

void har_free(Har *har);
