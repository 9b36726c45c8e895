/* The model of src/mock: magitrace mock, which stands in for a backend in a client's tests.
 *
 * A replay follows its recording from start to end. A mock has no such order. Its fixtures are cut
 * into *entries* (library.h): one for each request or notification of the client's, with the
 * backend's messages that belong to it. A live message picks an entry by its content, and the entry
 * is *played*: its messages are sent, as far as the first that has to wait for an answer to a
 * question among them. Many plays may be under way, of one entry too.
 *
 * What is sent has to be right for the live conversation, in which things come in another order and
 * more than once. So ids are translated, and one that would be issued twice gets a new name
 * (names.h), and numbers such as `seq` are counted afresh (replay/recount.h). */
#pragma once

#include "view/input.h"

/* Serves the standard streams until the client leaves. `has_refused` tells whether it sent anything
 * that could not be answered, which is also named on standard error. All fixtures are read with the
 * first one's options. */
bool mock_run(Input *first, const char *const *more_paths, size_t count, bool *has_refused,
              Failure *failure);
