/* Reads any input as the records that it holds. It does not look inside text and base64 records. */
#pragma once

#include "read/reader.h"
#include "wire/record.h"

typedef struct Records Records;

/* As reader_open, but never reads ahead. */
Records *records_open(const char *path, const ReaderOptions *options, Failure *failure);
Records *records_open_memory(const char *name, Str bytes, const ReaderOptions *options);

/* The record lasts until the next call. `failure` is set for the last two statuses. */
ReadStatus records_next(Records *records, Record *record, Failure *failure);

/* After the last record: each connection had an end of its own, so the input needs none. */
void records_note_whole(Records *records);

const InputFacts *records_facts(const Records *records);

/* For the layers that build on this one. */
struct Container *records_container(Records *records);

void records_close(Records *records);
