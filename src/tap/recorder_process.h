/* What runs in the recorder process: it takes entries from the journal, and frames, masks,
 * compresses and writes them. A failure here costs one warning and the rest of one trace. */
#pragma once

#include "tap/journal.h"

/* Runs until the journal is closed or the tap is gone. For each ENTRY_BEGIN, the trace's descriptor
 * and path are waiting on `file_socket`. */
_Noreturn void recorder_process_run(Journal *journal, int file_socket,
                                    const WriterOptions *options);
